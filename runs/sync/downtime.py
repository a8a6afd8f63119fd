"""After a silence we may be a restored backup, whose queued runs were sent since it was made.

Those runs wait until the import has caught up, and adopt identical runs from the listing.
"""

import os
from datetime import datetime

from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone

from runs.core import slices
from runs.core.lock import write_lock
from runs.models import Batch, Downtime, Hold, ImportState, Run, SeltzHealth, Status
from runs.sync import holds


def database_identity() -> str:
    """Different in a restored copy. `seltzdash backup` gives each its own `user_version`."""
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            cursor.execute("PRAGMA user_version")
            return f"{cursor.fetchone()[0]} {os.stat(connection.settings_dict['NAME']).st_ino}"
        cursor.execute(
            "SELECT system_identifier, 'runs_run'::regclass::oid FROM pg_control_system()"
        )
        return " ".join(map(str, cursor.fetchone()))


def record(runs: QuerySet[Run]) -> None:
    queued = runs.filter(status=Status.QUEUED, downtime=None)
    # The runs that a batch has yet to make join it when they are made.
    if queued.exists() or Batch.objects.filter(reserved__gt=0).exists():
        downtime = Downtime.objects.create(synced_since=SeltzHealth.load().synced_since)
        slices.change(queued, lambda part: part.update(downtime=downtime))
        ImportState.change(due_at=timezone.now())


def possibly_sent() -> QuerySet[Run]:
    return Run.objects.filter(status=Status.QUEUED, downtime__isnull=False, attempt=None)


def close(walk_began_at: datetime) -> None:
    ended = Downtime.objects.filter(noticed_at__lte=walk_began_at)
    if not (ids := list(ended.values_list("id", flat=True))):
        return
    runs = Run.objects.filter(downtime__in=ids)
    # Only now, when those that Seltz has are no longer among them.
    to_announce = holds.to_announce(runs.filter(held_because=Hold.RESTORED))
    last = list(to_announce.values_list("id", flat=True))
    slices.change(runs.exclude(pk__in=last), lambda part: part.update(downtime=None))
    with write_lock():
        holds.announce(runs.filter(held_because=Hold.RESTORED))
        ended.filter(pk__in=ids).delete()
