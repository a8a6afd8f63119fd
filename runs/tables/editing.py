"""Changes to a table that cost nothing."""

from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal

from django.db.models import QuerySet
from django.utils import timezone

from runs.core import lifecycle, permissions
from runs.core.lock import write_lock
from runs.core.refusal import Refused
from runs.models import Cell, Column, Question, Row, Run, Table, User
from runs.research import placeholders
from runs.tables import batches, checking, counts, rebuild


@contextmanager
def _editing(user: User, table: Table) -> Iterator[None]:
    permissions.require_manager(user, table, "change")
    with write_lock():
        yield
        batches.changed(table)


def rename(user: User, table: Table, name: str) -> None:
    with _editing(user, table):
        Table.objects.filter(pk=table.pk).update(name=Run.title_for(name))


def rename_column(user: User, column: Column, name: str) -> None:
    with _editing(user, column.table):
        others = column.table.columns.exclude(pk=column.pk)
        if any(placeholders.key(other.name) == placeholders.key(name) for other in others):
            raise Refused(f"Another column is called “{name}”.")
        column.table.columns.filter(pk=column.pk).update(name=name)
        # The rows that were skipped for want of it say its name.
        if any(column.key in q.bindings.values() for q in column.table.questions.all()):
            _outdate(column.table, _first_rows(column.cells.filter(sort_text="")))


def _first_rows(cells: QuerySet[Cell]) -> list[int]:
    return list(cells.values_list("row", flat=True)[: rebuild.MARKS_AT_ONCE])


def _outdate(table: Table, first_rows: list[int]) -> None:
    """If there may be more than these, the worker goes through the whole table."""
    if len(first_rows) < rebuild.MARKS_AT_ONCE:
        lifecycle.outdate_rows(Row.objects.filter(pk__in=first_rows))
    else:
        rebuild.outdate_all(table)


def move_column(user: User, column: Column, step: int) -> None:
    """Past its visible neighbour. The name column stays first."""
    with _editing(user, column.table):
        movable = list(column.table.columns.filter(is_hidden=False, is_name=False))
        if column in movable and 0 <= (to := movable.index(column) + step) < len(movable):
            one, other = movable[to - step], movable[to]
            one.position, other.position = other.position, one.position
            Column.objects.bulk_update([one, other], ["position"])


def hide_column(user: User, column: Column, is_hidden: bool) -> None:
    """A hidden cell makes no row need review."""
    to_review = _first_rows(column.cells.filter(states__contains="review"))  # Before the lock.
    with _editing(user, column.table):
        column.table.columns.filter(pk=column.pk, is_name=False).update(is_hidden=is_hidden)
        _outdate(column.table, to_review)


def set_check_budget(user: User, question: Question, budget: Decimal) -> Table:
    with _editing(user, table := question.table):
        table.questions.filter(pk=question.pk).update(check_budget=budget)
        checking.lower_budgets(table)
    return table


def set_input(user: User, row: Row, column: Column, text: str) -> None:
    """The answers that were made from the old text then count as stale."""
    with _editing(user, row.table):
        row.refresh_from_db()
        row.inputs[str(column.key)] = text
        row.typed.pop(str(column.key), None)
        row.first_name_key = "" if column.is_name else row.first_name_key
        row.save(update_fields=["inputs", "typed", "first_name_key"])
        lifecycle.outdate_rows(Row.objects.filter(pk=row.pk))


def remove_rows(user: User, table: Table, rows: QuerySet[Row], is_removed: bool) -> int:
    """They keep their answers, so that it can be undone."""
    with _editing(user, table), counts.following(table.pk, list(rows.values_list("id", flat=True))):
        lifecycle.outdate_rows(rows)
        return rows.update(removed_at=timezone.now() if is_removed else None)
