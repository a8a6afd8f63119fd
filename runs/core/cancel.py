"""A run that Seltz has is only asked to stop. One that it never had is cancelled at once."""

from django.db.models import QuerySet
from django.utils import timezone

from runs.core import lifecycle, permissions, slices
from runs.models import ACTIVE, Run, User


def cancel(run_id: int, user: User) -> Run:
    with lifecycle.locked_run(run_id) as run:
        # As at Seltz, cancelling a run that has ended is never an error.
        if run.is_active:
            permissions.require_manager(user, run, "cancel")
        cancel_all(Run.objects.filter(pk=run_id), user)
    return Run.objects.get(pk=run_id)


def cancel_all(runs: QuerySet[Run], user: User) -> int:
    """For many runs, call it without the write lock, which it then takes for a slice at a time."""
    return slices.change(runs.filter(status__in=ACTIVE), lambda part: _cancel(part, user))


def _cancel(runs: QuerySet[Run], user: User) -> int:
    now = timezone.now()
    count = lifecycle.update(
        runs.filter(cancel_asked_at=None),
        cancel_asked_at=now,
        cancel_due_at=now,
        cancelled_by=user,
        check_reserved=0,  # Even if it finishes first, nothing more is spent on it.
    )
    lifecycle.cancel_unsent(runs)
    return count
