from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, CommandError

from seltzdash.celery import app


class Command(BaseCommand):
    help = "Run Celery beat alone."
    requires_system_checks = []

    def handle(self, **options: Any) -> None:
        if not settings.REDIS_URL:
            raise CommandError("Set REDIS_URL, or use `seltzdash worker --beat`.")
        app.start(["--quiet", "beat"])
