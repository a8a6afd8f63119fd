"""Send to Seltz the cancellations that people asked for."""

from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from runs.core.backoff import backoff
from runs.models import AT_SELTZ, Run
from runs.seltz.client import Client
from runs.sync import poll


def due() -> QuerySet[Run]:
    return Run.objects.filter(status__in=AT_SELTZ, cancel_due_at__lte=timezone.now())


def send_next_cancel() -> bool:
    run = due().order_by("cancel_due_at").first()
    if run is None:
        return False
    this_run = Run.objects.filter(pk=run.pk)
    wait = backoff(run.failures + 1, 60) + timedelta(seconds=1)
    this_run.update(cancel_due_at=timezone.now() + wait)
    if poll.refresh_run(run, Client.cancel):
        this_run.update(cancel_due_at=None)
    return True
