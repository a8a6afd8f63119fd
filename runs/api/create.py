"""Starting a run through the API."""

from dataclasses import replace

from runs import exactjson
from runs.core import lifecycle, permissions, spending, submit
from runs.core.lock import write_lock
from runs.models import OwnError, Run, Status, User
from runs.schemas import check, response_format
from runs.schemas.response_format import SchemaError
from runs.seltz import contract, errors


class KeyReused(errors.Rejected):
    status, default_code = 409, "IDEMPOTENCY_KEY_REUSED"


def create_run(user: User, sent: contract.Create, idempotency_key: str | None) -> Run:
    if len(sent.query) > submit.MAX_QUERY:
        raise errors.InvalidRequest(f"`query` is longer than {submit.MAX_QUERY} characters")
    schema = exactjson.dumps(sent.output_schema) if sent.output_schema else ""
    try:
        response_format.parse(schema)  # It is JSON already, so only its size or depth can fail.
    except SchemaError as error:
        raise errors.InvalidRequest(f"`output_schema`: {error}") from None
    asked, fault = submit.RunRequest(sent.query, schema, sent.effort or ""), ""
    try:
        check.validated(schema)
    except SchemaError as error:
        fault = str(error)
    try:
        project = None if sent.project is None else permissions.find_project(user, sent.project)
    except LookupError as error:
        raise errors.InvalidRequest(f"`project`: {error}") from None
    key = submit.submission_key("api", user.pk, idempotency_key) if idempotency_key else None
    spending.read_ahead(user, project)
    with write_lock():
        run, is_new = submit.submit(user, replace(asked, project=project), key, from_api=True)
        if is_new and fault:
            # Seltz would accept it, charge, and fail it. The same happens here, for nothing.
            with lifecycle.locked_run(run.id) as stored:
                lifecycle.set_error(stored, errors.SeltzError(fault, code=OwnError.INVALID_SCHEMA))
                lifecycle.end_locally(stored, Status.REJECTED)
    if submit.RunRequest(run.body.query, run.body.output_schema, run.effort) != asked:
        raise KeyReused("This Idempotency-Key was already used with another body")
    return run if is_new else permissions.find_run(user, run.id)  # It may be hidden by now.
