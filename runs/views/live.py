"""Pages that keep themselves fresh, and answer 204 while there is nothing new."""

from collections.abc import Callable
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers

from runs.models import Connection
from runs.services import health
from runs.views.access import Request


def live_page(
    request: Request, template: str, version: object, context: Callable[[], dict[str, Any]]
) -> HttpResponse:
    """Read `version` before the content: a change in between is then sent once more, not lost."""
    connection = Connection.load()
    problem = health.problem(connection)
    stamp = f"{version}:{problem}:{connection.failures if problem else ''}"
    if request.htmx and request.headers.get("x-seen") == stamp:
        response = HttpResponse(status=204)
    else:
        response = render(request, template, context() | {"stamp": stamp, "seltz": connection})
    add_never_cache_headers(response)
    return response
