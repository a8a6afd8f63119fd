"""Cancelling is a wish until Seltz decides, unless Seltz never had the run."""

from datetime import timedelta

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.utils import timezone

from runs.models import AT_SELTZ, Attempt, Run, Status, User
from runs.seltz.client import Client
from runs.services import gateway, lifecycle, poll


def cancel(run_id: int, user: User) -> Run:
    with lifecycle.editing(run_id) as run:
        if not user.can_manage(run.owner_id):
            raise PermissionDenied("Only the person who started a run, or an admin, can cancel it.")
        if run.is_active and not run.is_cancelling:
            run.cancel_asked_at = run.cancel_due_at = timezone.now()
            if run.status == Status.QUEUED and not Attempt.objects.filter(run=run).exists():
                lifecycle.end_here(run, Status.CANCELLED)
            else:
                lifecycle.save(run)
        return run


def withdraw_if_unsent(run_id: int, user: User) -> None:
    """An edited copy replaces a run that still waits. Otherwise both would be paid for."""
    with lifecycle.editing(run_id) as run:
        if run.status == Status.QUEUED and user.pk == run.owner_id:
            cancel(run_id, user)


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
