"""One of our runs as Seltz's envelope: its five statuses, and only its legal stop reasons."""

from typing import Any

from runs import exactjson
from runs.models import OwnError, Run, Status
from runs.seltz.contract import timestamp
from runs.seltz.envelope import STOP_REASONS, Output

STATUSES: dict[str, str] = {
    Status.QUEUED: Status.PENDING,
    Status.REJECTED: Status.FAILED,
    Status.UNCONFIRMED: Status.FAILED,
}
DEFAULT_REASONS = {"completed": "finished", "failed": "internal_error", "cancelled": "cancelled"}


def of(run: Run, site: str) -> dict[str, Any]:
    status = STATUSES.get(run.status, run.status)
    reason = "invalid_output" if run.error_code == OwnError.INVALID_SCHEMA else run.stop_reason
    has_error = run.status in (Status.REJECTED, Status.UNCONFIRMED)
    return {
        "id": str(run.id),
        "object": "agent.run",
        "status": status,
        "stop_reason": reason
        if reason in STOP_REASONS.get(status, ())
        else DEFAULT_REASONS.get(status),
        "created_at": timestamp(run.created_at),
        "started_at": timestamp(run.started_at),
        "completed_at": timestamp(run.ended_at),
        "request": {
            "query": run.body.query,
            "output_schema": _decoded(run.body.output_schema),
            "effort": run.body.effort_that_ran or run.effort or None,
        },
        "output": _output(run.body.output) if status == Status.COMPLETED else {},
        "permalink": site + run.get_absolute_url(),
        "project": run.project_id and str(run.project_id),
        "not_started": {"code": run.error_code, "message": run.error_message}
        if has_error
        else None,
    }


def _decoded(text: str) -> Any:
    try:
        return exactjson.loads(text)
    except ValueError:  # There is none, or Seltz sent it broken.
        return text or None


def _output(output: Output) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "text": output.text,
        "sources": [{"id": source.id, "url": source.url} for source in output.sources],
    }
    if output.structured:
        fields["structured"] = _decoded(output.structured)
        fields["grounding"] = [
            {"field": path, "citations": [{"source_id": s.id, "url": s.url} for s in sources]}
            for path, sources in output.grounding.items()
        ]
    return fields
