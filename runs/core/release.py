"""People's decisions on queued runs that the worker will not send by itself."""

from django.db.models import QuerySet
from django.utils import timezone

from runs.core import lifecycle, permissions, slices, spending
from runs.core.lock import write_lock
from runs.models import Attempt, Batch, OwnError, Project, Run, Status, User


def held(runs: QuerySet[Run]) -> QuerySet[Run]:
    return runs.filter(status=Status.QUEUED).exclude(held_because="")


def release(runs: QuerySet[Run], user: User) -> int:
    archived = Project.objects.filter(is_archived=True, pk__in=held(runs).values("project"))
    spending.require_open(archived.first())
    return _release(runs, user)


def _release(runs: QuerySet[Run], user: User) -> int:
    values = {"held_because": "", "released_at": timezone.now(), "released_by": user}
    return slices.change(held(runs), lambda part: lifecycle.update(part, **values))


def release_batch(batch: Batch, user: User) -> None:
    """Its first runs at once. The worker releases the rest."""
    with write_lock():
        ids = list(
            held(batch.runs.all()).order_by("id").values_list("id", flat=True)[: slices.SIZE]
        )
        _release(Run.objects.filter(pk__in=ids), user)
        is_done = len(ids) < slices.SIZE
        Batch.objects.filter(pk=batch.pk).update(released_by=None if is_done else user)


def unfinished() -> QuerySet[Batch]:
    return Batch.objects.filter(released_by__isnull=False)


def continue_next() -> bool:
    with write_lock():
        if (batch := unfinished().first()) and batch.released_by:
            release_batch(batch, batch.released_by)
    return batch is not None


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
            spending.require_open(run.project)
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
