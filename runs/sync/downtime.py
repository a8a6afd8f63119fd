"""After a silence we may be a restored backup, whose queued runs were sent since it was made.

Those runs wait until the import has caught up, and adopt identical runs from the listing.
"""

from datetime import datetime

from django.db.models import QuerySet
from django.utils import timezone

from runs.models import Downtime, ImportState, Run, SeltzHealth, Status


def record(seltz: SeltzHealth, last_seen: datetime) -> None:
    last_run_id = Run.id_at(last_seen)
    if Run.objects.filter(status=Status.QUEUED, id__lte=last_run_id).exists():
        Downtime.objects.create(last_run_id=last_run_id, synced_since=seltz.synced_since)
        ImportState.change(due_at=timezone.now())


def possibly_sent(period: Downtime) -> QuerySet[Run]:
    return Run.objects.filter(status=Status.QUEUED, id__lte=period.last_run_id, attempt=None)


def close(walk_began_at: datetime) -> None:
    Downtime.objects.filter(noticed_at__lte=walk_began_at).delete()
