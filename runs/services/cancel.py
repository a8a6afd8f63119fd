"""Cancelling is a wish until Seltz decides, unless Seltz never had the run."""

from django.core.exceptions import PermissionDenied
from django.db.models import F, QuerySet
from django.utils import timezone

from runs.models import ACTIVE, Run, Status, User
from runs.services import lifecycle


def cancel(run_id: int, user: User) -> Run:
    with lifecycle.editing(run_id) as run:
        # As at Seltz, cancelling a run that has ended is never an error.
        if run.is_active and not user.can_manage(run.owner_id):
            raise PermissionDenied("Only the person who started a run, or an admin, can cancel it.")
        cancel_all(Run.objects.filter(pk=run_id))
    return Run.objects.get(pk=run_id)


def cancel_all(runs: QuerySet[Run]) -> int:
    with lifecycle.exclusive():
        now = timezone.now()
        count = runs.filter(status__in=ACTIVE, cancel_asked_at=None).update(
            cancel_asked_at=now, cancel_due_at=now, revision=F("revision") + 1
        )
        lifecycle.cancel_unsent(runs)
        lifecycle.mark_changed()
    return count


def withdraw_if_unsent(run_id: int, user: User) -> None:
    """An edited copy replaces a run that still waits. Otherwise both would be paid for."""
    with lifecycle.editing(run_id) as run:
        if run.status == Status.QUEUED and user.pk == run.owner_id:
            cancel(run_id, user)
