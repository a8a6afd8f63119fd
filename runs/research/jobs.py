"""Tell owners that their run has ended. Imported runs have none, and stay quiet."""

from django.db.models import QuerySet

from runs.core.lock import write_lock
from runs.models import ACTIVE, Run, Status
from runs.notifications import inbox
from runs.notifications.inbox import Message

DETAILS = {"completed": "The report is ready.", "partial": "It was cut off, so it may have gaps."}


def unannounced() -> QuerySet[Run]:
    return Run.objects.filter(to_announce=True).exclude(status__in=ACTIVE)


def due() -> QuerySet[Run]:
    # Not `schedule=None`, for which SQLite would read every run that has no schedule.
    return unannounced().exclude(schedule__isnull=False)


def announce_next() -> bool:
    if run := next(iter(due()[:1]), None):
        announce(run, message_for(run))
    return run is not None


def announce(run: Run, message: Message | None) -> bool:
    """False if another worker came first."""
    with write_lock():
        is_first = bool(unannounced().filter(pk=run.pk).update(to_announce=False))
        if is_first and message and run.owner:
            # A script may start thousands, and reads their results itself.
            inbox.post(run.owner, message, send=not run.from_api)
            if Run.objects.filter(pk=run.pk, is_end_seen=True).exists():
                inbox.mark_read(run.owner, path=run.get_absolute_url())
    return is_first


def message_for(run: Run) -> Message | None:
    detail = DETAILS.get(run.outcome, "It has no result.")
    if run.status == Status.CANCELLED and run.cancelled_by not in (None, run.owner):
        detail = f"{run.cancelled_by} cancelled it."
    elif run.status == Status.CANCELLED and run.seltz_id is None:
        return None
    return Message(f"{run.outcome.capitalize()}: {run}", detail, run.get_absolute_url(), run)
