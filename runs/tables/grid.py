"""What a table's page draws."""

from dataclasses import dataclass, replace
from typing import Any

from django.db.models import Q

from runs.models import BatchKind, Cell, Column, Run, Status, Table
from runs.results import fields
from runs.tables import lists, progress
from runs.tables.view import PAGE_SIZE, View

DRAWN = ("text", "values", "states", "status", "previous", "number", "answer_id")
RECENT_BATCHES = 3


@dataclass(frozen=True, slots=True)
class Heading:
    column: Column
    width: str
    is_number: bool
    is_first: bool
    """Of its question's columns, which is where the question's status is shown."""


def rows(ids: list[int], columns: list[Column]) -> list[tuple[int, list[Any]]]:
    """Each id with its cells, or None for one that is not built yet."""
    found = Cell.objects.filter(row__in=ids).values_list("row_id", "column_id", *DRAWN, named=True)
    cells = {(cell.row_id, cell.column_id): cell for cell in found}
    return [(row_id, [cells.get((row_id, column.pk)) for column in columns]) for row_id in ids]


def headings(columns: list[Column], drawn: list[tuple[int, list[Any]]]) -> list[Heading]:
    """A column is as wide as most of its texts need."""
    found = []
    for at, column in enumerate(columns):
        cells = [cell for _, row in drawn if (cell := row[at]) and cell.text]
        width = fields.width_for(column.name, (cell.text for cell in cells))
        is_number = bool(cells) and all(cell.number is not None for cell in cells)
        is_first = not any(
            c.question_key == column.question_key and not c.is_input for c in columns[:at]
        )
        found.append(Heading(column, width, is_number, is_first))
    return found


def batches_shown(table: Table, asked_for: int | None) -> list[progress.Progress]:
    """The one that was asked for, those under way, and else the latest."""
    batches = table.batches.exclude(kind=BatchKind.CHECK).select_related("owner").order_by("-id")
    chosen = list(batches.filter(Q(to_announce=True) | Q(pk=asked_for))[:RECENT_BATCHES]) or list(
        batches[:1]
    )
    return [progress.of(batch) for batch in chosen]


def offer(table: Table) -> tuple[Run, int] | None:
    """The last search for more rows with how many are new, until rows have been added since."""
    last = table.batches.filter(kind__in=(BatchKind.SEARCH, BatchKind.ROWS)).order_by("id").last()
    is_search = last and last.kind == BatchKind.SEARCH
    run = last.runs.filter(status=Status.COMPLETED).first() if last and is_search else None
    return (run, len(lists.found_rows(table, run).items)) if run else None


def next_to_review(view: View, after: int, backwards: bool) -> tuple[int, int] | None:
    """The page and id of the next row that needs review, going round at the end."""
    order = list(replace(view, state="").row_ids())[:: -1 if backwards else 1]
    wanted = set(view.rows().filter(needs_review=True).values_list("id", flat=True))
    start = order.index(after) + 1 if after in order else 0
    row_id = next((pk for pk in order[start:] + order[:start] if pk in wanted), None)
    return None if row_id is None else (list(view.row_ids()).index(row_id) // PAGE_SIZE + 1, row_id)
