from typing import Any

from django.conf import settings
from django.core.management import CommandError

from runs.management.options import OwnCommand
from seltzdash.celery import app


class Command(OwnCommand):
    help = "Run beat alone: the clock that wakes the workers each second. It needs REDIS_URL."

    def handle(self, **options: Any) -> None:
        if not settings.REDIS_URL:
            raise CommandError("Set REDIS_URL, or use `seltzdash worker --beat`.")
        app.start(["--quiet", "beat"])
