"""The one place where a run's status changes: only forwards, and with its transition."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from decimal import Decimal

from django.db.models import F, QuerySet
from django.utils import timezone

from runs.core import health, spending
from runs.core.lock import mark_changed, write_lock
from runs.models import Attempt, Body, OwnError, Row, Run, RunDrawing, Status, Transition
from runs.search import documents
from runs.seltz.envelope import STOP_REASONS, Envelope
from runs.seltz.errors import SeltzError

log = logging.getLogger(__name__)

STAGES: dict[str, int] = {Status.QUEUED: 0, Status.PENDING: 1, Status.RUNNING: 2}
ENDED = 3


@contextmanager
def locked_run(run_id: int) -> Iterator[Run]:
    with write_lock():
        yield Run.objects.get(pk=run_id)


def save(run: Run) -> None:
    run.revision += 1
    run.save()
    mark_changed()
    outdate_rows(Row.objects.filter(answers__run=run))
    if run.status == Status.COMPLETED and run.owner_id and not (run.batch_id or run.from_api):
        RunDrawing.outdate(run)


def outdate_rows(rows: QuerySet[Row]) -> None:
    """Have the worker build their cells again."""
    rows.update(is_outdated=True, revision=F("revision") + 1)


def update(runs: QuerySet[Run], **values: object) -> int:
    """`save` for thousands at once. Never for a status."""
    outdate_rows(Row.objects.filter(answers__run__in=runs))
    mark_changed()
    return runs.update(revision=F("revision") + 1, **values)


def set_error(run: Run, error: SeltzError | None) -> None:
    run.error_code = (error.code or type(error).__name__.upper())[:100] if error else ""
    run.error_message = error.message if error else ""
    run.request_id = error.request_id[:200] if error else ""


def end_locally(run: Run, status: Status) -> None:
    """End a run without Seltz's word. If Seltz never had it, it cost nothing."""
    run.ended_at, run.cancel_due_at = timezone.now(), None
    run.cost = run.cost if run.seltz_id else Decimal(0)
    run.stop_reason = "cancelled" if status == Status.CANCELLED else ""
    _enter(run, status, run.ended_at).save()
    save(run)


def cancel_unsent(runs: QuerySet[Run]) -> None:
    """`end_locally` for thousands at once."""
    unsent, now = runs.filter(status=Status.QUEUED, attempt=None), timezone.now()
    ids = list(unsent.values_list("id", flat=True))
    Transition.objects.bulk_create(
        Transition(run_id=i, status=Status.CANCELLED, at=now) for i in ids
    )
    unsent.update(
        status=Status.CANCELLED, stop_reason="cancelled", ended_at=now, cost=0, cancel_due_at=None
    )


def would_change(envelope: Envelope, status: str, error_code: str) -> bool:
    """Whether `apply` would change a run that has this status and error."""
    if _stage(status) == ENDED:
        return False
    expected_code = "" if _is_known(envelope) else OwnError.UNKNOWN_STATUS
    return _stage(_status(envelope)) > _stage(status) or error_code != expected_code


def apply(run_id: int, envelope: Envelope) -> None:
    """Store what Seltz said, whether it came from create, get, list or cancel."""
    with locked_run(run_id) as run:
        if run.seltz_id in (None, envelope.id) and would_change(
            envelope, run.status, run.error_code
        ):
            if run.seltz_id is None and run.owner_id:
                Attempt.objects.filter(run=run).delete()
            _advance(run, envelope)
            save(run)


def _advance(run: Run, envelope: Envelope) -> None:
    now, status = timezone.now(), _status(envelope)
    run.seltz_id, run.failures, run.due_at = envelope.id, 0, now
    set_error(run, None)
    run.cost = spending.price(envelope.effort or run.effort)  # What ran, which Seltz may choose.
    if not _is_known(envelope):
        message = f"Seltz reports the status “{envelope.status}”, which seltzdash does not know."
        set_error(run, SeltzError(message, code=OwnError.UNKNOWN_STATUS))
    if _stage(status) < _stage(run.status):
        return
    steps = []
    if run.status == Status.QUEUED:
        run.accepted_at, run.key_digest = envelope.created_at or now, health.key_digest()
        steps.append(_enter(run, Status.PENDING, run.accepted_at))
    # `started_at` also reveals a `running` that fell between two polls.
    if run.status == Status.PENDING and (envelope.started_at or status == Status.RUNNING):
        run.started_at = envelope.started_at or now
        steps.append(_enter(run, Status.RUNNING, run.started_at))
    if _stage(status) == ENDED:
        run.ended_at, run.cancel_due_at = envelope.completed_at or now, None
        run.stop_reason = envelope.stop_reason
        steps.append(_enter(run, status, run.ended_at))
        documents.outdate_run(run)
        log.log(logging.INFO if run.owner_id else logging.DEBUG, "Run %s %s", run.id, status)
    Transition.objects.bulk_create(steps)
    run.size = Body.store(run.id, envelope)


def _enter(run: Run, status: str, at: datetime) -> Transition:
    run.status = status
    if _stage(status) == ENDED and status != Status.COMPLETED:
        run.check_reserved = Decimal(0)
    return Transition(run=run, status=status, at=at)


def _stage(status: str) -> int:
    return STAGES.get(status, ENDED)


def _is_known(envelope: Envelope) -> bool:
    return envelope.status in (Status.PENDING, Status.RUNNING, *STOP_REASONS)


def _status(envelope: Envelope) -> str:
    """A status that is new to us is placed by the timestamps beside it."""
    if _is_known(envelope):
        return envelope.status
    if envelope.completed_at:
        return Status.COMPLETED if envelope.output.text else Status.FAILED
    return Status.RUNNING if envelope.started_at else Status.PENDING
