"""Starting, releasing, retrying and cancelling a batch. Its rows become ordinary runs."""

from collections import Counter
from dataclasses import replace
from decimal import Decimal

from django.db.models import Count, Max, Q

from runs.core import cancel, guard, permissions, release, spending, submit
from runs.core.lock import write_lock
from runs.models import ACTIVE, Batch, BatchRow, Status, StoredPage, User
from runs.tables.plan import Plan

TRIAL = 3
FAILED = Q(run__status__in=(Status.FAILED, Status.REJECTED, Status.UNCONFIRMED))
WAITING = (Q(run=None) & ~Q(question="")) | Q(run__status=Status.CANCELLED)
GROUPS = {
    "completed": Q(run__status=Status.COMPLETED),
    "active": Q(run__status__in=ACTIVE),
    "open": Q(run__source_check__open_values__gt=0),
    "failed": FAILED,
    "waiting": WAITING,
    "skipped": Q(question=""),
}


def start(owner: User, ask: submit.RunRequest, plan: Plan, file_name: str, trial: bool) -> Batch:
    with write_lock():
        batch = Batch.objects.create(
            owner=owner,
            query=ask.query,
            output_schema=ask.output_schema,
            effort=ask.effort,
            file_name=file_name[:255],
            columns=plan.columns,
        )
        rows = [
            BatchRow(
                batch=batch, line=r.line, cells=r.cells, question=r.question, problem=r.problem
            )
            for r in plan.rows
        ]
        _submit(batch, rows, plan.questions[: TRIAL if trial else None])
    return batch


def run_rows(batch: Batch, user: User, group: str) -> Batch:
    permissions.require_manager(user, batch, "change")
    with write_lock():
        rows = list(batch.rows.filter(GROUPS[group]))
        if questions := list(dict.fromkeys(row.question for row in rows)):
            _submit(batch, rows, questions)
    return batch


def shown(batch: Batch, runs: int) -> guard.Shown:
    """What a button that pays for so many more runs stands on."""
    newest = batch.runs.aggregate(id=Max("id"))["id"]
    return guard.price(spending.price(batch.effort) * runs) | {"batch": guard.version(newest)}


def cancel_rest(batch: Batch, user: User) -> None:
    permissions.require_manager(user, batch, "cancel")
    with write_lock():
        cancel.cancel_all(batch.runs.all(), user)
        resume(batch, user)


def resume(batch: Batch, user: User) -> None:
    permissions.require_manager(user, batch, "resume")
    with write_lock():
        Batch.objects.filter(pk=batch.pk).update(paused_until=None)
        release.release(batch.runs.all(), user)


def progress(batch: Batch) -> Counter[str]:
    """How many rows are in each group, and how many runs it would take to do a group again."""
    counts = {name: Count("id", filter=rows) for name, rows in GROUPS.items()}
    is_held = Q(run__status=Status.QUEUED, run__held_because__gt="", problem="")
    counts["held_runs"] = Count("id", filter=is_held)
    for name in ("failed", "waiting"):
        counts[f"{name}_runs"] = Count("id", filter=GROUPS[name] & Q(problem=""))
    return Counter(batch.rows.aggregate(rows=Count("id"), **counts))


def cost(batch: Batch) -> Decimal:
    pages = StoredPage.objects.filter(scope=batch.scope)
    return spending.total(batch.runs.all()) + spending.total(pages)


def _submit(batch: Batch, rows: list[BatchRow], questions: list[str]) -> None:
    ask = submit.RunRequest("", batch.output_schema, batch.effort)
    runs = submit.submit_all(batch.owner, [replace(ask, query=q) for q in questions], batch=batch)
    Batch.objects.filter(pk=batch.pk).update(to_announce=True)
    by_question = dict(zip(questions, runs, strict=True))
    for row in rows:
        row.run = by_question.get(row.question)
    BatchRow.objects.bulk_create(
        rows, update_conflicts=True, unique_fields=["batch", "line"], update_fields=["run"]
    )
