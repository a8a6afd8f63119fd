"""Send to Seltz the cancellations that people asked for."""

from collections.abc import Callable
from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from runs.core.backoff import backoff
from runs.models import AT_SELTZ, Run
from runs.seltz.client import Client
from runs.sync import refresh
from runs.sync.calls import Calls, always, overlap


def due() -> QuerySet[Run]:
    return Run.objects.filter(status__in=AT_SELTZ, cancel_due_at__lte=timezone.now())


def send_all(goes_on: Callable[[], bool] = always) -> None:
    overlap(_start_next, goes_on)


def _start_next(calls: Calls) -> bool:
    # Single questions, and then the latest wish, so that nobody waits behind a stopped batch.
    waiting = due().alias(is_row=Q(batch__isnull=False)).exclude(pk__in=calls.keys)
    run = waiting.order_by("is_row", "-cancel_asked_at", "id").first()
    if run is None:
        return False
    wait = backoff(run.failures + 1, 60) + timedelta(seconds=1)
    Run.objects.filter(pk=run.pk).update(cancel_due_at=timezone.now() + wait)
    refresh.start(calls, run, Client.cancel, cancel_due_at=None)
    return True
