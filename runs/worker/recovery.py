"""Before any job runs after a silence or a restore: keep work from being paid for twice."""

from datetime import datetime, timedelta

from django.db.models import Q
from django.utils import timezone

from runs.core import lifecycle
from runs.core.lock import write_lock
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
    with write_lock():
        if _is_restored(SeltzHealth.load(), identity):
            checking.slices().delete()  # Their pages may have been paid for since.
            tables.settle_after_restore()
            after_silence(timezone.now())
            tables.settle_after_restore()  # Again, for the refreshes that were overdue.
            downtime.record(Run.objects.all())
            holds.hold_all(Hold.RESTORED)
            # Their checks may have been paid for since. A held run's waits with it for a person.
            sent = Run.objects.exclude(status=Status.QUEUED, attempt=None)
            lifecycle.update(sent.filter(check_reserved__gt=0), check_reserved=0)
            ledger.withdraw(StoredPage.objects.all(), "A backup was restored before it was fetched")
        SeltzHealth.change(database_identity=identity)


def _is_restored(seltz: SeltzHealth, identity: str) -> bool:
    if seltz.database_identity:
        return seltz.database_identity != identity
    # Version 0.1 kept no identity. An upgrade takes minutes, so older data may be a backup.
    return bool(seltz.heartbeat_at and timezone.now() - seltz.heartbeat_at > timedelta(hours=1))
