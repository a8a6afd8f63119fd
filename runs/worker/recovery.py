"""Before any job runs after a silence or a restore: keep work from being paid for twice."""

from collections.abc import Callable
from datetime import datetime, timedelta

from django.db.models import Q
from django.utils import timezone

from runs.core import lifecycle, slices
from runs.evidence.jobs import ledger
from runs.models import Hold, Run, SeltzHealth, Status, StoredPage
from runs.schedules import jobs as schedules
from runs.sync import downtime, holds
from runs.tables import checking
from runs.tables import jobs as tables


def after_silence(last_seen: datetime) -> None:
    """In short steps, and safe to repeat: no tick starts a job until one has got through it."""
    _fire_overdue_slots()
    is_scheduled = Q(schedule__isnull=False) | Q(batch__schedule__isnull=False)
    downtime.record(
        Run.objects.filter(Q(id__lte=Run.id_at(last_seen)) | is_scheduled, held_because="")
    )


def _fire_overdue_slots() -> None:
    """They may have fired elsewhere too. The import must find their runs queued."""
    has_tables = schedules.due().exclude(table=None).exists()
    # A refresh starts only on a table at rest, and its runs are made by the steps that follow.
    while (has_tables and tables.step()) or schedules.fire_next():
        pass


def check_for_restore(seltz: SeltzHealth) -> None:
    """What a backup holds as queued may have been cancelled since, and no listing can tell."""
    if seltz.database_identity == (identity := downtime.database_identity()):
        return
    # The identity is stored last. Until then no tick starts a job, and a crash begins this anew.
    for step in _AFTER_RESTORE:
        if not _is_restored(SeltzHealth.load(), identity):
            break  # It is no backup, or another worker has been through every step.
        step()
    SeltzHealth.change(database_identity=identity)


def _drop_waiting_checks() -> None:
    """They may have been paid for since. A held run's check waits with it for a person."""
    sent = Run.objects.filter(check_reserved__gt=0).exclude(status=Status.QUEUED, attempt=None)
    slices.change(sent, lambda part: lifecycle.update(part, check_reserved=0))


def _drop_waiting_pages() -> None:
    waiting = StoredPage.objects.filter(due_at__isnull=False)
    why = "A backup was restored before it was fetched"
    slices.change(waiting, lambda part: ledger.withdraw(part, why))


# Each takes the write lock only briefly, and is safe to repeat.
_AFTER_RESTORE: list[Callable[[], object]] = [
    lambda: checking.slices().delete(),  # Their pages may have been paid for since.
    tables.settle_after_restore,
    lambda: after_silence(timezone.now()),
    tables.settle_after_restore,  # Again, for the refreshes that were overdue.
    lambda: downtime.record(Run.objects.all()),
    lambda: holds.hold_all(Hold.RESTORED),
    _drop_waiting_checks,
    _drop_waiting_pages,
]


def _is_restored(seltz: SeltzHealth, identity: str) -> bool:
    if seltz.database_identity:
        return seltz.database_identity != identity
    # Version 0.1 kept no identity. An upgrade takes minutes, so older data may be a backup.
    return bool(seltz.heartbeat_at and timezone.now() - seltz.heartbeat_at > timedelta(hours=1))
