"""Pages that keep themselves fresh, and answer 204 while there is nothing new."""

from collections.abc import Callable
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers

from runs.core import health
from runs.core.http import Request


def live_page(
    request: Request, template: str, version: object, context: Callable[[], dict[str, Any]]
) -> HttpResponse:
    """Read `version` before the content: a change in between is then sent once more, not lost."""
    seltz = health.for_request(request)
    problem = health.problem(seltz)
    stamp = f"{version}:{problem}:{seltz.failures if problem else ''}"
    if request.htmx and request.headers.get("x-seen") == stamp:
        response = HttpResponse(status=204)
    else:
        response = render(request, template, context() | {"stamp": stamp})
    add_never_cache_headers(response)
    return response
