"""Passing a change on to a batch's runs: a move to another project, a lower budget, or a stop.

A batch may have too many runs for one write, so it is marked, and the worker does the rest. While
it is marked its runs are hidden from whoever cannot see its table (`permissions.visible`), and
none of their source checks starts.
"""

from collections.abc import Iterator
from typing import Any

from django.db.models import Exists, F, OuterRef, QuerySet

from runs.core import slices
from runs.core.lock import mark_changed, write_lock
from runs.models import Answer, Batch, Run, Status

BATCHES_AT_ONCE = 10


def begin(batches: QuerySet[Batch]) -> None:
    """Inside `write_lock`, after the change. A small table is done at once."""
    batches.update(has_lagging_runs=True)
    _continue(batches.filter(has_lagging_runs=True))


def due() -> QuerySet[Batch]:
    return Batch.objects.filter(has_lagging_runs=True)


def step() -> bool:
    with write_lock():
        _continue(due())
    return due().exists()


def _continue(batches: QuerySet[Batch]) -> None:
    room = slices.SIZE
    mark_changed()
    for batch in batches.select_related("table").order_by("-id")[:BATCHES_AT_ONCE]:
        for runs, values in _lagging(batch):
            some = Run.objects.filter(pk__in=list(runs.values_list("id", flat=True)[:room]))
            if not (room := room - some.update(revision=F("revision") + 1, **values)):
                return
        Batch.objects.filter(pk=batch.pk).update(has_lagging_runs=False)


def _lagging(batch: Batch) -> Iterator[tuple[QuerySet[Run], dict[str, Any]]]:
    """Each kind of run that lags, with the values that it should have."""
    project_id = batch.table.project_id
    yield batch.runs.exclude(project=project_id), {"project": project_id}
    if batch.stopped_at:
        yield (
            batch.runs.filter(status=Status.COMPLETED, check_reserved__gt=0),
            {"check_reserved": 0},
        )
    for key in map(int, batch.check_budgets):
        budget = batch.check_budget(key)
        is_its_answer = Exists(Answer.objects.filter(run=OuterRef("id"), question_key=key))
        dearer = batch.runs.filter(is_its_answer, check_reserved__gt=budget)
        yield dearer, {"check_budget": budget, "check_reserved": budget}
