"""Starting and stopping a batch. A request only records it and reserves its money."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from decimal import Decimal
from typing import Any

from django.db.models import Exists, F, OuterRef
from django.utils import timezone

from runs.core import cancel, guard, lifecycle, permissions, release, spending, submit
from runs.core.lock import mark_changed, write_lock
from runs.core.refusal import Refused
from runs.models import (
    AT_SELTZ,
    Answer,
    Attempt,
    Batch,
    BatchKind,
    Cell,
    Row,
    Run,
    Schema,
    Slice,
    Table,
    User,
)
from runs.search import documents
from runs.tables import catch_up, columns, rebuild
from runs.tables.plan import Plan

SLICE_SIZE = 200
DROPS_AT_ONCE = 500


def start(user: User, plan: Plan, trial: bool = False, **fields: Any) -> Batch:
    return starter(user, plan, trial, **fields)()


def starter(user: User, plan: Plan, trial: bool = False, **fields: Any) -> Callable[[], Batch]:
    """`start`, for a caller that takes the lock itself. What grows with the rows is done now."""
    permissions.require_submitter(user)
    permissions.require_manager(user, plan.table, "change")
    parts, cost = pack(_items(plan, trial)), plan.cost(trial)
    spending.read_ahead(user, plan.table.project)
    return lambda: _record(user, plan, cost, parts, is_trial=trial, **fields)


def pack(items: list[Any]) -> list[bytes]:
    """For `create`. It is slow for many, so call it before taking the write lock."""
    return [Slice.pack(items[at : at + SLICE_SIZE]) for at in range(0, len(items), SLICE_SIZE)]


def _record(user: User, plan: Plan, cost: Decimal, parts: list[bytes], **fields: Any) -> Batch:
    table = plan.table
    with write_lock():
        if table.pk:
            require_unchanged(table)
        else:
            if table.source:
                table.project = table.source.current_project()
            table.save()
        for question in (q for q in plan.questions if not q.pk):
            question.table, question.schema = table, Schema.of(question.output_schema)
            question.save()
        added = [column for column in plan.columns if not column.pk]
        columns.save(table, added)
        if added and plan.kind != BatchKind.QUESTION:  # A new question's slices reach every row.
            rebuild.outdate_all(table)
        fields["check_budgets"] = {
            str(key): str(budget) for key, budget in plan.check_budgets.items() if budget
        }
        return create(user, table, plan.kind, cost, parts, **fields)


def require_unchanged(table: Table) -> None:
    """Since it was read for a plan, which might otherwise pay for what another has asked."""
    if not Table.objects.filter(pk=table.pk, version=table.version).exists():
        raise guard.Stale("Nothing was done or spent: the table has just changed. Look again.")
    unbuilt = table.rows.filter(~Exists(Cell.objects.filter(row=OuterRef("id"))), is_outdated=True)
    if Slice.objects.filter(batch__table=table).exists() or unbuilt.exists():
        raise Refused(
            "Nothing was spent: the table is still taking in its last batch. Try again shortly."
        )


def create(
    user: User, table: Table, kind: str, cost: Decimal, parts: list[bytes], **fields: Any
) -> Batch:
    with write_lock():
        spending.require_room(user, cost, table.current_project())
        batch = Batch.objects.create(
            table=table, owner=user, kind=kind, reserved=cost, to_announce=True, **fields
        )
        Slice.objects.bulk_create(
            Slice(batch=batch, number=number, packed=part) for number, part in enumerate(parts)
        )
        changed(table)
    return batch


def changed(table: Table) -> None:
    """Inside `write_lock`: for its open pages, and for the previews that rest on it."""
    Table.objects.filter(pk=table.pk).update(revision=F("revision") + 1, version=F("version") + 1)
    documents.outdate_table(table.pk)
    mark_changed()


def search(user: User, table: Table, asked: submit.RunRequest) -> Batch:
    permissions.require_manager(user, table, "change")
    with write_lock():
        require_unchanged(table)
        batch = create(user, table, BatchKind.SEARCH, asked.price, [])
        submit.submit_reserved(user, [replace(asked, project=table.project)], batch=batch)
        batch.reserved = Decimal(0)
        batch.save(update_fields=["reserved"])
    return batch


def stop(user: User, batch: Batch, cancel_under_way: bool) -> Batch:
    """Nothing of it is sent from now on. The worker then drops what waits, and what is queued."""
    require_manager(user, batch)
    with write_lock():
        Batch.objects.filter(pk=batch.pk, stopped_at=None).update(
            stopped_at=timezone.now(), stopped_by=user, reserved=0, paused_until=None
        )
        drop_waiting(batch)
        # Queued runs may be very many, and give up their checks as they are cancelled.
        being_sent = list(Attempt.objects.filter(run__batch=batch).values_list("run", flat=True))
        at_seltz = batch.runs.filter(status__in=AT_SELTZ).values_list("id", flat=True)
        under_way = Run.objects.filter(pk__in=[*being_sent, *at_seltz])
        lifecycle.update(under_way.filter(check_reserved__gt=0), check_reserved=0)
        catch_up.begin(Batch.objects.filter(pk=batch.pk))
        if cancel_under_way:
            cancel.cancel_all(under_way, user)
        changed(batch.table)
    return batch


def drop_waiting(batch: Batch) -> bool:
    """Some of the answers that wait for a run. True if there were any."""
    waiting = batch.answers.filter(is_waiting=True).order_by()
    with write_lock():
        rows = dict(waiting.values_list("id", "row")[:DROPS_AT_ONCE])
        lifecycle.outdate_rows(Row.objects.filter(pk__in=rows.values()))
        return bool(Answer.objects.filter(pk__in=rows).update(is_waiting=False))


def resume(user: User, batch: Batch) -> Batch:
    require_manager(user, batch)
    with write_lock():
        spending.require_open(batch.table.current_project())
        Batch.objects.filter(pk=batch.pk).update(paused_until=None)
        release.release_batch(batch, user)
        changed(batch.table)
    return batch


def require_manager(user: User, batch: Batch) -> None:
    permissions.require_manager(user, batch.table, "change")


def _items(plan: Plan, trial: bool) -> list[dict[str, Any]]:
    """For the worker: each row, with the questions to `ask` or to leave for `later`."""
    now = set(plan.lines_to_ask(trial))
    keys = [defaultdict[str, list[int]](list) for _ in plan.items]
    for line in plan.lines:
        if not line.problem:
            keys[line.item]["ask" if line in now else "later"].append(line.question)
    name_key = next(column.key for column in plan.columns if column.is_name)
    return [
        (
            item.new_row | {"name": item.texts.get(name_key, "")}
            if item.new_row
            else {"row": item.row_id}
        )
        | keys[at]
        for at, item in enumerate(plan.items)
    ]
