"""The background jobs, and the leases that share them out among workers.

A lease only saves wasted work. Every job is also safe when two workers run it at once.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from runs.background import (
    announce,
    confirm,
    deliver,
    dispatch,
    fetch,
    gaps,
    gateway,
    importer,
    match,
    poll,
    stop,
)
from runs.models import ACTIVE, EPOCH, Connection, ImportState, Lease, Run
from runs.seltz.errors import SeltzError
from runs.services import health, schedules

log = logging.getLogger(__name__)

HEARTBEAT = timedelta(seconds=5)
TURN_SECONDS = 5


@dataclass(frozen=True, slots=True)
class Job:
    is_due: Callable[[], bool]
    step: Callable[[], bool | None]
    """Does a little, and returns true if there may be more to do at once."""
    every: float = 0
    calls_seltz: bool = True


SEND = Job(dispatch.is_due, dispatch.send_next)
JOBS = {
    "import": Job(importer.is_due, importer.import_page),
    # Two senders, so that one create that hangs does not hold up the queue.
    "send-1": SEND,
    "send-2": SEND,
    "cancel": Job(lambda: stop.due().exists(), stop.send_next),
    "poll": Job(lambda: poll.due().exists(), poll.poll, every=1.5),
    "confirm": Job(lambda: confirm.in_doubt().exists(), confirm.look, every=2.5),
    "fetch": Job(lambda: fetch.due().exists(), fetch.fetch_next),
    "match": Job(lambda: match.due().exists(), match.match_next, calls_seltz=False),
    "schedules": Job(lambda: schedules.due().exists(), schedules.fire_next, calls_seltz=False),
    "announce": Job(announce.is_due, announce.announce_next, calls_seltz=False),
    "deliver": Job(lambda: deliver.due().exists(), deliver.send_next, calls_seltz=False),
}
_running = {name: threading.Lock() for name in JOBS}


def due() -> Iterator[str]:
    """Names of the jobs that have work. Also proves, by a heartbeat, that ticks arrive."""
    now, connection = timezone.now(), Connection.load()
    if not connection.heartbeat_at or abs(now - connection.heartbeat_at) >= HEARTBEAT:
        if connection.heartbeat_at and not health.poller_is_alive(connection):
            gaps.notice(connection, last_seen=connection.heartbeat_at + HEARTBEAT)
        if connection.heartbeat_at and connection.heartbeat_at > now + health.SILENT_FOR:
            _forget_waits()
        Connection.change(heartbeat_at=now)
    taken = set(Lease.objects.filter(until__gt=now).values_list("name", flat=True))
    for name, job in JOBS.items():
        paused = job.calls_seltz and connection.paused_until > now
        if name not in taken and not paused and job.is_due():
            yield name


def _forget_waits() -> None:
    """Our clock was set back, and every wait would be longer by as much."""
    Lease.objects.update(until=EPOCH)
    Run.objects.filter(status__in=ACTIVE).update(due_at=EPOCH)
    ImportState.change(due_at=EPOCH)
    waits = ("next_request_at", "paused_until", "listing_paused_until", "horizon_seen_at")
    Connection.change(**dict.fromkeys(waits, EPOCH))


def run(name: str) -> None:
    # A job that outlasts its lease takes no second thread, so it cannot crowd out the others.
    if _running[name].acquire(blocking=False):
        try:
            _run_under_lease(name)
        finally:
            _running[name].release()


def _run_under_lease(name: str) -> None:
    job, began = JOBS[name], timezone.now()
    # Short, so that work soon resumes when a worker is killed.
    until = began + settings.SELTZ_TIMEOUT / 2
    Lease.objects.get_or_create(name=name)
    if not Lease.objects.filter(name=name, until__lte=began).update(until=until):
        return
    deadline = time.monotonic() + TURN_SECONDS
    try:
        while job.step() and time.monotonic() < deadline:
            pass
    except (gateway.Paused, SeltzError) as error:
        log.debug("Job %s stopped early: %r", name, error)  # The gateway has reported it.
    # After a crash the lease runs out by itself, which keeps the log readable.
    next_due = began + timedelta(seconds=job.every)
    Lease.objects.filter(name=name, until=until).update(until=next_due)
