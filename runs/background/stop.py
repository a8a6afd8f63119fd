"""Pass people's wishes to cancel on to Seltz."""

from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from runs.background import gateway, poll
from runs.models import AT_SELTZ, Run
from runs.seltz.client import Client


def due() -> QuerySet[Run]:
    return Run.objects.filter(status__in=AT_SELTZ, cancel_due_at__lte=timezone.now())


def send_next() -> bool:
    run = due().order_by("cancel_due_at").first()
    if run is None:
        return False
    this_run = Run.objects.filter(pk=run.pk)
    wait = gateway.backoff(run.failures + 1, 60) + timedelta(seconds=1)
    this_run.update(cancel_due_at=timezone.now() + wait)
    if poll.ask(run, Client.cancel):
        this_run.update(cancel_due_at=None)
    return True
