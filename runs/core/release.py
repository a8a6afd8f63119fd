"""People's decisions on queued runs that the worker will not send by itself."""

from django.db.models import QuerySet
from django.utils import timezone

from runs.core import lifecycle, permissions
from runs.core.lock import write_lock
from runs.models import Attempt, OwnError, Run, Status, User


def held(runs: QuerySet[Run]) -> QuerySet[Run]:
    return runs.filter(status=Status.QUEUED).exclude(held_because="")


def release(runs: QuerySet[Run], user: User) -> int:
    with write_lock():
        return lifecycle.update(
            held(runs), held_because="", released_at=timezone.now(), released_by=user
        )


def needs_an_admin(run: Run) -> bool:
    """Its create is in doubt, and the listing of the present key cannot settle that."""
    return run.status == Status.QUEUED and run.error_code == OwnError.KEY_CHANGED


def settle(run_id: int, user: User, send_again: bool) -> None:
    permissions.require_settler(user)
    with lifecycle.locked_run(run_id) as run:
        if not needs_an_admin(run):
            return
        Attempt.objects.filter(run=run).delete()
        if send_again and not run.cancel_asked_at:
            lifecycle.set_error(run, None)
            run.held_because, run.released_at, run.released_by = "", timezone.now(), user
            lifecycle.save(run)
        else:
            lifecycle.end_locally(run, Status.UNCONFIRMED)


def identical_in_doubt(user: User, run: Run) -> Run | None:
    """The run that this one waits for: two identical creates in doubt could not be told apart."""
    if run.status != Status.QUEUED:
        return None
    return permissions.runs(user).filter(attempt__fingerprint=run.fingerprint).first()
