"""After a silence we may be a restored backup, whose queued runs were sent since it was made.

Those runs wait until the import has caught up, and adopt their twins from the listing.
"""

from datetime import datetime

from django.db.models import QuerySet
from django.utils import timezone

from runs.models import Connection, Gap, ImportState, Run, Status


def notice(connection: Connection, last_seen: datetime) -> None:
    last_run_id = Run.id_at(last_seen)
    if Run.objects.filter(status=Status.QUEUED, id__lte=last_run_id).exists():
        Gap.objects.create(last_run_id=last_run_id, horizon=connection.horizon)
        ImportState.change(due_at=timezone.now())


def suspects(gap: Gap) -> QuerySet[Run]:
    return Run.objects.filter(status=Status.QUEUED, id__lte=gap.last_run_id, attempt=None)


def close(walk_began_at: datetime) -> None:
    Gap.objects.filter(noticed_at__lte=walk_began_at).delete()
