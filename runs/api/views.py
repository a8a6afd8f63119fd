"""Seltz's four endpoints, served from our own runs under personal tokens."""

from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied, RequestDataTooBig
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt

from runs import exactjson
from runs.api import envelope
from runs.models import Connection, OwnError, Run, Status, User
from runs.schemas import check
from runs.schemas.accept import SchemaError
from runs.seltz import contract, errors
from runs.services import addresses, cancel, lifecycle, spending, submit, tokens


class Forbidden(errors.Rejected):
    status, default_code = 403, "FORBIDDEN"


class KeyReused(errors.Rejected):
    status, default_code = 409, "IDEMPOTENCY_KEY_REUSED"


@login_not_required
def openapi(request: HttpRequest) -> HttpResponse:
    return HttpResponse(Path(__file__).with_name("openapi.json").read_bytes(), "application/json")


@login_not_required
@csrf_exempt  # No cookie is ever accepted here.
@never_cache
def serve(request: HttpRequest, path: str) -> HttpResponse:
    try:
        status, body = 200, _route(request, path)
    except errors.Rejected as error:
        status, body = error.status, contract.error_body(error)
    is_invented = Connection.load().answers_are_invented
    headers = {contract.SANDBOX_HEADER: "1"} if is_invented else {}
    return HttpResponse(exactjson.dumps(body), "application/json", status, headers=headers)


def _route(request: HttpRequest, path: str) -> dict[str, Any]:
    user = tokens.holder(request.headers.get("x-api-key", "").strip())
    if user is None:
        raise errors.Unauthenticated("Send a personal token in the x-api-key header")
    site = addresses.site(request)
    try:
        match str(request.method), *path.rstrip("/").split("/"):
            case "POST", "agent", "runs":
                return envelope.of(_create(request, user), site)
            case "GET", "agent", "runs":
                return _page(*contract.read_paging(request.META.get("QUERY_STRING", "")), site)
            case "GET", "agent", "runs", run_id:
                return envelope.of(_find(run_id), site)
            case "POST", "agent", "runs", run_id, "cancel":
                return envelope.of(cancel.cancel(_find(run_id).id, user), site)
    except PermissionDenied as error:
        raise Forbidden(str(error)) from None
    except spending.OverLimit as error:
        raise errors.InsufficientCredits(str(error)) from None
    except RequestDataTooBig:
        raise errors.InvalidRequest("The body is too large") from None
    raise errors.NotFound("No such endpoint")


def _find(run_id: str) -> Run:
    is_id = run_id.isascii() and run_id.isdecimal() and len(run_id) <= 18
    if run := is_id and Run.objects.select_related("body").filter(pk=run_id).first():
        return run
    raise errors.NotFound("No such run")


def _page(limit: int, after: str, site: str) -> dict[str, Any]:
    newest = Run.objects.select_related("body").order_by("-id")
    runs = list((newest.filter(id__lt=_find(after).id) if after else newest)[: limit + 1])
    return {
        "runs": [envelope.of(run, site) for run in runs[:limit]],
        "next": str(runs[limit - 1].id) if len(runs) > limit else None,
    }


def _create(request: HttpRequest, user: User) -> Run:
    sent = contract.read_create(request.body, settings.SELTZ_PRICES)
    if len(sent.query) > submit.MAX_QUERY:
        raise errors.InvalidRequest(f"`query` is longer than {submit.MAX_QUERY} characters")
    schema = exactjson.dumps(sent.output_schema) if sent.output_schema else ""
    ask, fault = submit.Ask(sent.query, schema, sent.effort or ""), ""
    try:
        check.approved(schema)
    except SchemaError as error:
        fault = str(error)
    given = request.headers.get("idempotency-key")
    with lifecycle.exclusive():
        key = submit.submission_key("api", user.pk, given) if given else None
        run, is_new = submit.submit(user, ask, key)
        if is_new and fault:
            # Seltz would accept it, charge, and fail it. The same happens here, for nothing.
            with lifecycle.editing(run.id) as doomed:
                lifecycle.set_error(doomed, errors.SeltzError(fault, code=OwnError.INVALID_SCHEMA))
                lifecycle.end_here(doomed, Status.REJECTED)
    if submit.Ask(run.body.query, run.body.output_schema, run.effort) != ask:
        raise KeyReused("This Idempotency-Key was already used with another body")
    return run
