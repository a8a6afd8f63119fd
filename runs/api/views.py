"""Seltz's four endpoints, served from our own runs under personal tokens."""

from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from runs import exactjson
from runs.accounts import tokens
from runs.api import envelope
from runs.api.body import read_body
from runs.api.create import create_run
from runs.core import cancel, permissions, spending
from runs.core.http import site_url
from runs.models import SeltzHealth, User
from runs.seltz import contract, errors


class Forbidden(errors.Rejected):
    status, default_code = 403, "FORBIDDEN"


@login_not_required
def openapi(request: HttpRequest) -> HttpResponse:
    return HttpResponse(Path(__file__).with_name("openapi.json").read_bytes(), "application/json")


@login_not_required
@csrf_exempt  # No cookie is ever accepted here.
@never_cache
def serve(request: HttpRequest, path: str) -> HttpResponse:
    try:
        status, body = _route(request, path)
    except errors.Rejected as error:
        status, body = error.status, contract.error_body(error)
    headers = {contract.SANDBOX_HEADER: "1"} if SeltzHealth.load().uses_sandbox else {}
    return HttpResponse(exactjson.dumps(body), "application/json", status, headers=headers)


def _route(request: HttpRequest, path: str) -> tuple[int, dict[str, Any]]:
    user = tokens.authenticate(request.headers.get("x-api-key", "").strip())
    if user is None:
        raise errors.Unauthenticated("Send a personal token in the x-api-key header")
    site = site_url(request)
    try:
        match str(request.method), *path.rstrip("/").split("/"):
            case "POST", "agent", "runs":
                sent = contract.read_create(read_body(request), settings.SELTZ_PRICES, True)
                run = create_run(user, sent, request.headers.get("idempotency-key"))
                return 201, envelope.of(run, site)
            case "GET", "agent", "runs":
                limit, after = contract.read_paging(request.META.get("QUERY_STRING", ""))
                return 200, _page(user, limit, after, site)
            case "GET", "agent", "runs", run_id:
                return 200, envelope.of(permissions.find_run(user, run_id), site)
            case "POST", "agent", "runs", run_id, "cancel":
                run = cancel.cancel(permissions.find_run(user, run_id).id, user)
                return 200, envelope.of(run, site)
    except Http404:
        raise errors.NotFound("No such run") from None
    except PermissionDenied as error:
        raise Forbidden(str(error)) from None
    except spending.OverLimit as error:
        raise errors.InsufficientCredits(str(error)) from None
    raise errors.NotFound("No such endpoint")


def _page(user: User, limit: int, after: str, site: str) -> dict[str, Any]:
    newest = permissions.runs(user).select_related("body__schema").order_by("-id")
    if after:
        newest = newest.filter(id__lt=permissions.find_run(user, after).id)
    runs = list(newest[: limit + 1])
    return {
        "runs": [envelope.of(run, site) for run in runs[:limit]],
        "next": str(runs[limit - 1].id) if len(runs) > limit else None,
    }
