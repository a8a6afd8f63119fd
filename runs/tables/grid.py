"""What a table's page draws."""

from dataclasses import dataclass, replace
from itertools import chain

from django.db.models import QuerySet
from markupsafe import escape

from runs.models import Batch, BatchKind, Column, Question, Run, Status, Table
from runs.models.prepared import prepared
from runs.results import fields
from runs.tables import drawings, lists, progress
from runs.tables.drawings import Parts
from runs.tables.view import PAGE_SIZE, View

RECENT_BATCHES = 3
UNBUILT: Parts = (b"", b"", b"", b"", b"0", b"")
ROWS_PLACE = b"<!-- rows -->"


@dataclass(frozen=True, slots=True)
class Heading:
    column: Column
    width: str
    is_number: bool


def draw(ids: list[int], columns: list[Column], can_select: bool) -> tuple[list[Heading], bytes]:
    """The rows are most of the page, so they stay bytes and never pass through its template."""
    rows, headings, by_column, asked = drawings.read(ids), [], [], set[int | None]()
    for column in columns:
        key = b"%d" % column.key
        cells = [row.get(key, UNBUILT) for row in rows]
        headings.append(heading := _heading(column, cells))
        is_right = heading.is_number and not column.is_name
        opening = f'<td data-column="{escape(column.name)}"'.encode() + b' class="right"' * is_right
        # A question's status is shown in the first of its columns.
        has_badge = not column.is_input and column.question_key not in asked
        asked.add(None if column.is_input else column.question_key)
        if can_select and column.is_name:
            cells = list(map(_with_checkbox, ids, cells))
        by_column.append(
            [
                (
                    opening,
                    attributes,
                    b"><div>",
                    values,
                    badge if has_badge else b"",
                    b"</div></td>",
                )
                for attributes, values, badge, _, _, _ in cells
            ]
        )
    pieces = []
    for row_id, *drawn in zip(ids, *by_column, strict=True):
        pieces += [b'<tr id="row-%d">' % row_id, *chain.from_iterable(drawn), b"</tr>\n"]
    return headings, b"".join(pieces)


def _heading(column: Column, cells: list[Parts]) -> Heading:
    """A column is as wide as most of its texts need."""
    filled = [cell for cell in cells if cell[4] != b"0"]
    width = fields.width_for_lengths(column.name, [int(cell[4]) for cell in filled])
    return Heading(column, width, bool(filled) and all(cell[5] for cell in filled))


def _with_checkbox(row_id: int, cell: Parts) -> Parts:
    box = (
        b'<input type="checkbox" class="team-only" form="selection" name="row"'
        b' value="%d" aria-label="Select %b">'
    )
    return cell[0], box % (row_id, cell[3]) + cell[1], *cell[2:]


@prepared
def questions(table_id: int) -> QuerySet[Question]:
    return Question.objects.filter(table=table_id)


def _batches(table_id: int) -> QuerySet[Batch]:
    paid = Batch.objects.filter(table=table_id).exclude(kind=BatchKind.CHECK)
    return paid.select_related("owner", "table")


_recent = prepared(lambda pk: _batches(pk).order_by("-to_announce", "-id")[:RECENT_BATCHES])


def batches_shown(table: Table, asked_for: int | None) -> list[progress.Progress]:
    """The one that was asked for, those under way, and else the latest."""
    found = _recent(pk=table.pk)
    chosen = {batch for batch in found if batch.to_announce}
    chosen.update(_batches(table.pk).filter(pk=asked_for) if asked_for else ())
    newest_first = sorted(chosen, key=lambda batch: -batch.pk)[:RECENT_BATCHES]
    return [progress.of(batch) for batch in newest_first or found[:1]]


def offer(table: Table) -> tuple[Run, int] | None:
    """The last search for more rows with how many are new, until rows have been added since."""
    last = table.batches.filter(kind__in=(BatchKind.SEARCH, BatchKind.ROWS)).order_by("id").last()
    is_search = last and last.kind == BatchKind.SEARCH
    run = last.runs.filter(status=Status.COMPLETED).first() if last and is_search else None
    return (run, len(lists.found_rows(table, run).items)) if run else None


def next_to_review(view: View, after: int, backwards: bool) -> tuple[int, int] | None:
    """The page and id of the next row that needs review, going round at the end."""
    order = replace(view, state="").row_ids()[:: -1 if backwards else 1]
    wanted = set(view.rows().filter(needs_review=True).values_list("id", flat=True))
    start = order.index(after) + 1 if after in order else 0
    row_id = next((pk for pk in order[start:] + order[:start] if pk in wanted), None)
    return None if row_id is None else (view.row_ids().index(row_id) // PAGE_SIZE + 1, row_id)
