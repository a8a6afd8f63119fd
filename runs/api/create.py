"""Starting a run through the API."""

from runs import exactjson
from runs.core import lifecycle, permissions, spending, submit
from runs.core.lock import write_lock
from runs.models import Body, OwnError, Run, Status, User
from runs.schemas import check, response_format
from runs.schemas.response_format import SchemaError
from runs.seltz import contract, errors


class KeyReused(errors.Rejected):
    status, default_code = 409, "IDEMPOTENCY_KEY_REUSED"


def create_run(user: User, sent: contract.Create, idempotency_key: str | None) -> Run:
    asked = _request(user, sent)
    fault = _fault_of(asked.output_schema)
    key = submit.submission_key("api", user.pk, idempotency_key) if idempotency_key else None
    spending.read_ahead(user, asked.project)
    with write_lock():
        run, is_new = submit.submit(user, asked, key, from_api=True)
        if is_new and asked.project:
            Body.objects.filter(run=run).update(asked_project=asked.project.pk)
        if is_new and fault:
            # Seltz would accept it, charge, and fail it. The same happens here, for nothing.
            with lifecycle.locked_run(run.id) as stored:
                lifecycle.set_error(stored, errors.SeltzError(fault, code=OwnError.INVALID_SCHEMA))
                lifecycle.end_locally(stored, Status.REJECTED)
    if is_new:
        return run
    _require_same(run, asked)
    return permissions.find_run(user, run.id)  # It may be hidden by now.


def _request(user: User, sent: contract.Create) -> submit.RunRequest:
    if len(sent.query) > submit.MAX_QUERY:
        raise errors.InvalidRequest(f"`query` is longer than {submit.MAX_QUERY} characters")
    schema = exactjson.dumps(sent.output_schema) if sent.output_schema else ""
    try:
        response_format.parse(schema)  # It is JSON already, so only its size or depth can fail.
    except SchemaError as error:
        raise errors.InvalidRequest(f"`output_schema`: {error}") from None
    try:
        project = None if sent.project is None else permissions.find_project(user, sent.project)
    except LookupError as error:
        raise errors.InvalidRequest(f"`project`: {error}") from None
    return submit.RunRequest(sent.query, schema, sent.effort or "", project=project)


def _fault_of(schema: str) -> str:
    try:
        check.validated(schema)
    except SchemaError as error:
        return str(error)
    return ""


def _require_same(earlier: Run, asked: submit.RunRequest) -> None:
    is_same = {
        "query": earlier.body.query == asked.query,
        "output_schema": earlier.body.output_schema == asked.output_schema,
        "effort": earlier.effort == asked.effort,
        "project": earlier.body.asked_project == (asked.project and asked.project.pk),
    }
    if changed := [f"`{name}`" for name, same in is_same.items() if not same]:
        raise KeyReused(f"This Idempotency-Key was already used with another {', '.join(changed)}")
