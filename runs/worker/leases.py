"""Run a job under a lease, which keeps other workers off it. That only saves wasted work."""

import logging
import threading
import time
from collections.abc import Callable
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from runs.models import Lease
from runs.seltz.errors import SeltzError
from runs.sync import gateway
from runs.worker import memory
from runs.worker.jobs import JOBS, LongJob

log = logging.getLogger(__name__)

TURN_SECONDS = 5

_running = {name: threading.Lock() for name in JOBS}


def run(name: str, is_stopping: Callable[[], bool] = lambda: False) -> None:
    # A job that outlasts its lease takes no second thread, so it cannot crowd out the others.
    if _running[name].acquire(blocking=False):
        try:
            _run_under_lease(name, is_stopping)
        finally:
            _running[name].release()


def _run_under_lease(name: str, is_stopping: Callable[[], bool]) -> None:
    job, began = JOBS[name], timezone.now()
    # Short, so that work soon resumes when a worker is killed.
    term = settings.SELTZ_TIMEOUT / 2
    until = began + term
    Lease.objects.get_or_create(name=name)
    if not Lease.objects.filter(name=name, until__lte=began).update(until=until):
        return

    def goes_on() -> bool:
        nonlocal until
        if abs(until - (renewed := timezone.now() + term)) > term / 3:
            if not Lease.objects.filter(name=name, until=until).update(until=renewed):
                return False
            until = renewed
        return not is_stopping()

    deadline = time.monotonic() + TURN_SECONDS
    try:
        if isinstance(job, LongJob):
            job.run(goes_on)
        else:
            while job.step() and time.monotonic() < deadline:
                memory.collect_if_due()
    except (gateway.Paused, SeltzError) as error:
        log.debug("Job %s stopped early: %r", name, error)  # The gateway has reported it.
    # After a crash the lease runs out by itself, which keeps the log readable.
    next_due = began + timedelta(seconds=job.every)
    Lease.objects.filter(name=name, until=until).update(until=next_due)
