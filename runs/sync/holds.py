"""Keeping back queued runs that nobody may want to pay for any more, and saying so."""

from datetime import timedelta

from django.db.models import Min, Q, QuerySet
from django.utils import timezone

from runs.core import lifecycle, permissions, release, slices
from runs.core.lock import write_lock
from runs.models import EPOCH, Batch, Hold, Run, Status
from runs.notifications import inbox

MAX_WAIT = timedelta(days=1)


def reason(run: Run) -> Hold | None:
    """The last look before it is sent, under the write lock."""
    responsible = run.released_by or run.owner
    if responsible and not permissions.can_work_in(responsible, run.project):
        return Hold.OWNER
    return Hold.WAITED if _has_waited_too_long(run) else None


def hold_if_needed(run: Run) -> None:
    """A batch's runs are held together. This one comes last, so a crash leaves it to go on."""
    if not (because := reason(run)):
        return
    runs = run.batch.runs.all() if run.batch else Run.objects.filter(pk=run.pk)
    Batch.objects.filter(pk=run.batch_id or 0).update(released_by=None)
    _hold(runs.exclude(pk=run.pk), because)
    with write_lock():
        if _hold(runs.filter(pk=run.pk), because):
            announce(runs.filter(pk=run.pk))


def hold_all(because: Hold) -> None:
    Batch.objects.exclude(released_by=None).update(released_by=None)
    _hold(Run.objects.all(), because)


def _hold(runs: QuerySet[Run], because: Hold) -> int:
    queued = runs.filter(status=Status.QUEUED).exclude(held_because=because)
    return slices.change(queued, lambda part: lifecycle.update(part, held_because=because))


def to_announce(runs: QuerySet[Run]) -> QuerySet[Run]:
    """Of those that are held, the single questions and one of each batch."""
    held = release.held(runs)
    one_of_each_batch = (
        held.exclude(batch=None).values("batch").annotate(first=Min("id")).values("first")
    )
    return held.filter(Q(batch=None) | Q(pk__in=one_of_each_batch))


def announce(runs: QuerySet[Run]) -> None:
    """Once for each run or batch: to its owner or, if they cannot release it, to the admins."""
    for run in to_announce(runs).select_related("owner", "batch"):
        work = run.batch or run
        detail = f"Send it or cancel it. It is held because {run.get_held_because_display()}."
        ask_for_decision(run, inbox.Message(f"Held: {work}", detail, work.get_absolute_url()))


def ask_for_decision(run: Run, message: inbox.Message, of_admins: bool = False) -> None:
    """Team channels hear of it once, and never of a script's run."""
    is_owners = not of_admins and run.owner and permissions.can_work_in(run.owner, run.project)
    for at, user in enumerate([run.owner] if run.owner and is_owners else permissions.admins()):
        inbox.post(user, message._replace(about=run), send=at == 0 and not run.from_api)


def _has_waited_too_long(run: Run) -> bool:
    limit = timezone.now() - MAX_WAIT
    if max(run.created_at, run.released_at or EPOCH) > limit:
        return False
    # A large batch takes days. It only counts as waiting while none of its runs starts.
    return not (run.batch and run.batch.runs.filter(accepted_at__gt=limit).exists())
