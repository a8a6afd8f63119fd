"""Before any job runs after a silence or a restore: keep work from being paid for twice."""

from datetime import datetime

from django.db.models import Q
from django.utils import timezone

from runs.core.lock import write_lock
from runs.models import Hold, Run, SeltzHealth
from runs.schedules import jobs as schedules
from runs.sync import downtime, holds


def after_silence(last_seen: datetime) -> None:
    with write_lock():
        # Overdue slots may have fired elsewhere too. The import must find their runs queued.
        while schedules.fire_next():
            pass
        downtime.record(Run.objects.filter(Q(id__lte=Run.id_at(last_seen)) | ~Q(schedule=None)))


def check_for_restore(seltz: SeltzHealth) -> None:
    """What a backup holds as queued may have been cancelled since, and no listing can tell."""
    if seltz.database_identity == (identity := downtime.database_identity()):
        return
    with write_lock():
        if SeltzHealth.load().database_identity not in ("", identity):
            after_silence(timezone.now())
            holds.hold(Run.objects.all(), Hold.RESTORED)
        SeltzHealth.change(database_identity=identity)
