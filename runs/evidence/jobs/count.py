"""Count the pages that each answer of a table cites, so that pricing a check reads no answers."""

from django.db.models import QuerySet

from runs.core.lock import write_lock
from runs.evidence import checks
from runs.models import Run, Status

RUNS_AT_ONCE = 25


def due() -> QuerySet[Run]:
    uncounted = Run.objects.filter(unread_pages__isnull=True, batch__isnull=False)
    return uncounted.filter(status=Status.COMPLETED).order_by("batch_id")


def is_due() -> bool:
    return due().values("batch").first() is not None


def count_next() -> bool:
    runs = due().select_related("body")[:RUNS_AT_ONCE]
    if counts := {run.id: checks.count_unread(run) for run in runs}:
        with write_lock():
            for run_id, count in counts.items():
                Run.objects.filter(pk=run_id, unread_pages=None).update(unread_pages=count)
    return bool(counts)
