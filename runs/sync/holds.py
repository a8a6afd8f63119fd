"""Keeping back queued runs that nobody may want to pay for any more, and saying so."""

from datetime import timedelta

from django.db.models import Max, Min, Q, QuerySet
from django.utils import timezone

from runs.core import lifecycle, permissions, release
from runs.models import EPOCH, Hold, Run, Status
from runs.notifications import inbox

MAX_WAIT = timedelta(days=1)


def hold_if_needed(run: Run) -> bool:
    """The last look before it is sent, under the write lock. A batch's runs are held together."""
    responsible = run.released_by or run.owner
    if responsible and not permissions.can_work_in(responsible, run.project):
        because = Hold.OWNER
    elif _has_waited_too_long(run):
        because = Hold.WAITED
    else:
        return False
    runs = run.batch.runs.all() if run.batch else Run.objects.filter(pk=run.pk)
    hold(runs, because)
    announce(runs)
    return True


def hold(runs: QuerySet[Run], because: Hold) -> None:
    lifecycle.update(runs.filter(status=Status.QUEUED), held_because=because)


def announce(runs: QuerySet[Run]) -> None:
    """Once for each run or batch: to its owner or, if they cannot release it, to the admins."""
    held = release.held(runs)
    one_of_each_batch = (
        held.exclude(batch=None).values("batch").annotate(first=Min("id")).values("first")
    )
    for run in held.filter(Q(batch=None) | Q(pk__in=one_of_each_batch)).select_related(
        "owner", "batch"
    ):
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
    last_start = run.batch and run.batch.runs.aggregate(at=Max("accepted_at"))["at"]
    return not last_start or last_start <= limit
