"""Which queued run goes next: single questions first, then batches in turn, a few at a time."""

from collections import Counter
from collections.abc import Iterator

from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from runs.models import AT_SELTZ, Attempt, Batch, Run, Status, Team


def next_run() -> Run | None:
    if not Run.objects.filter(status=Status.QUEUED).exists():
        return None
    firsts = (_sendable().filter(batch=batch).first() for batch in _turns())
    return next(filter(None, firsts), None)


def _sendable() -> QuerySet[Run]:
    """A question with a create in doubt waits: two in doubt could not be told apart."""
    return (
        Run.objects.filter(status=Status.QUEUED, due_at__lte=timezone.now())
        .exclude(fingerprint__in=Attempt.objects.values("fingerprint"))
        .filter(downtime=None, held_because="")
        .order_by("id")
    )


def _turns() -> Iterator[int | None]:
    """No batch, then each batch that has room, the least busy first."""
    yield None
    busy = Counter(Run.objects.filter(status__in=AT_SELTZ).values_list("batch", flat=True))
    busy.update(Attempt.objects.values_list("run__batch", flat=True))
    waiting = Batch.objects.filter(
        Exists(Run.objects.filter(status=Status.QUEUED, batch=OuterRef("id"))), stopped_at=None
    ).exclude(paused_until__gt=timezone.now())
    room = Team.load().batch_concurrency
    for batch_id in sorted(waiting.values_list("id", flat=True), key=lambda pk: (busy[pk], pk)):
        if busy[batch_id] < room:
            yield batch_id
