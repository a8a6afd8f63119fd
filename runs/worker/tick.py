"""What happens once a second: a heartbeat, and finding the jobs that have work."""

import threading
import time
from collections.abc import Iterator
from datetime import timedelta

from django.utils import timezone

from runs.core import health
from runs.models import ACTIVE, EPOCH, ImportState, Lease, Revision, Run, SeltzHealth
from runs.worker import recovery
from runs.worker.jobs import JOBS, SELTZ_JOBS

HEARTBEAT = timedelta(seconds=5)
QUIET_SECONDS = 5


def due_jobs() -> Iterator[str]:
    now, seltz = timezone.now(), SeltzHealth.load()
    recovery.check_for_restore(seltz)
    if not seltz.heartbeat_at or abs(now - seltz.heartbeat_at) >= HEARTBEAT:
        if seltz.heartbeat_at and not health.poller_is_alive(seltz):
            recovery.after_silence(last_seen=seltz.heartbeat_at + HEARTBEAT)
        if seltz.heartbeat_at and seltz.heartbeat_at > now + health.SILENT_FOR:
            _forget_waits()
        SeltzHealth.change(heartbeat_at=timezone.now())
    leased = set(Lease.objects.filter(until__gt=now).values_list("name", flat=True))
    for name, job in JOBS.items():
        paused = name in SELTZ_JOBS and seltz.paused_until > now
        if name not in leased and not paused and job.is_due():
            yield name


def _forget_waits() -> None:
    """Our clock was set back, and every wait would be longer by as much."""
    Lease.objects.update(until=EPOCH)
    Run.objects.filter(status__in=ACTIVE).update(due_at=EPOCH)
    ImportState.change(due_at=EPOCH)
    waits = ("next_request_at", "paused_until", "listing_paused_until", "synced_at", "rows_due_at")
    SeltzHealth.change(**dict.fromkeys(waits, EPOCH))


class IdleThrottle:
    """While nothing happens, a tick reads one row, and looks for due jobs only now and then."""

    def __init__(self) -> None:
        self._revision = -1
        self._busy_at = self._looked_at = 0.0
        self._ticking = threading.Lock()

    def due(self) -> list[str]:
        # The tick after a downtime may be long, and others must not pile up behind it.
        if not self._ticking.acquire(blocking=False):
            return []
        try:
            return self._due()
        finally:
            self._ticking.release()

    def _due(self) -> list[str]:
        now, revision = time.monotonic(), Revision.load().number
        if revision != self._revision:
            self._revision, self._busy_at = revision, now
        if now - self._busy_at > QUIET_SECONDS > now - self._looked_at:
            return []
        self._looked_at, names = now, list(due_jobs())
        if names:
            self._busy_at = now
        return names
