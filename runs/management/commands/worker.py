import os
import signal
import sys
from threading import Thread
from typing import Any

from celery.beat import Scheduler, Service
from django.conf import settings
from django.core.management import CommandError
from django.core.management.base import CommandParser

from runs.management.options import OwnCommand
from runs.worker.jobs import JOBS
from seltzdash.celery import app

STANDALONE: dict[str, Any] = {
    "without_gossip": True,
    "without_mingle": True,
    "without_heartbeat": True,
}


def run_beat() -> None:
    try:
        Service(app, max_interval=1, scheduler_cls=Scheduler).start()
    finally:
        # A worker without ticks does nothing. Stopping it lets whatever supervises it notice.
        os.kill(os.getpid(), signal.SIGTERM)


class Command(OwnCommand):
    help = "Run a Celery worker."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--beat", action="store_true", help="run Celery beat inside it")

    def handle(self, beat: bool, **options: Any) -> None:
        if not settings.SELTZ_BASE_URL:
            raise CommandError("Set SELTZ_API_KEY, or use `seltzdash serve` for the sandbox.")
        if not (beat or settings.REDIS_URL):
            raise CommandError("Without REDIS_URL no tick can reach this worker. Add --beat.")
        if beat:
            # Celery's own -B forks, and a forked beat cannot reach an in-memory broker.
            Thread(target=run_beat, name="beat", daemon=True).start()
        # A thread for each job and two for ticks: no slow job ever delays another.
        worker = app.Worker(pool_cls="threads", concurrency=len(JOBS) + 2, quiet=True, **STANDALONE)
        worker.start()
        sys.exit(worker.exitcode)
