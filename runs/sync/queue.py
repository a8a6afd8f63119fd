"""Which queued run goes next: single questions first, then batches in turn, a few at a time."""

from collections import Counter
from collections.abc import Iterator

from django.db.models import Count, QuerySet
from django.utils import timezone

from runs.models import AT_SELTZ, Attempt, Batch, Run, Status, Team


def next_run() -> Run | None:
    if not _ready().exists():
        return None
    # In the order of the index `run_to_send`, so that no database reads the whole queue.
    firsts = (_sendable().filter(batch=batch).order_by("batch_id", "id")[:1] for batch in _turns())
    return next((run for first in firsts for run in first), None)


def _ready() -> QuerySet[Run]:
    return Run.objects.filter(status=Status.QUEUED, held_because="", downtime=None)


def _sendable() -> QuerySet[Run]:
    """A question with a create in doubt waits: two in doubt could not be told apart."""
    due = _ready().filter(due_at__lte=timezone.now())
    return due.exclude(fingerprint__in=Attempt.objects.values("fingerprint"))


def _turns() -> Iterator[int | None]:
    """No batch, then each batch that has room, the least busy first."""
    yield None
    at_seltz = Run.objects.filter(status__in=AT_SELTZ).values_list("batch").annotate(Count("id"))
    busy = Counter(dict(at_seltz))
    # Not a join, for which SQLite would read every run.
    busy.update(
        Run.objects.filter(pk__in=Attempt.objects.values("run")).values_list("batch", flat=True)
    )
    waiting = Batch.objects.filter(pk__in=list(_batches_with_ready_runs()), stopped_at=None)
    ids = waiting.exclude(paused_until__gt=timezone.now()).values_list("id", flat=True)
    room = Team.load().batch_concurrency
    for batch_id in sorted(ids, key=lambda pk: (busy[pk], pk)):
        if busy[batch_id] < room:
            yield batch_id


def _batches_with_ready_runs() -> Iterator[int]:
    """One step through the index for each, however many runs it has."""
    ids, last = _ready().order_by("batch_id").values_list("batch_id", flat=True), 0
    while last := ids.filter(batch__gt=last).first() or 0:
        yield last
