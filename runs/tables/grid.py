"""What a table's page draws."""

from dataclasses import dataclass, replace

from markupsafe import Markup, escape

from runs.models import BatchKind, Column, Run, Status, Table
from runs.results import fields
from runs.tables import drawings, lists, progress
from runs.tables.drawings import Parts
from runs.tables.view import PAGE_SIZE, View

RECENT_BATCHES = 3
UNBUILT: Parts = ("", "", "", "", "0", "")


@dataclass(frozen=True, slots=True)
class Heading:
    column: Column
    width: str
    is_number: bool


def draw(ids: list[int], columns: list[Column], can_select: bool) -> tuple[list[Heading], Markup]:
    """The rows are joined here, as a template would take several times as long over their cells."""
    rows, headings, by_column, asked = drawings.read(ids), [], [], set[int | None]()
    for column in columns:
        key = str(column.key)
        cells = [row.get(key, UNBUILT) for row in rows]
        headings.append(heading := _heading(column, cells))
        is_right = heading.is_number and not column.is_name
        opening = f'<td data-column="{escape(column.name)}"' + ' class="right"' * is_right
        # A question's status is shown in the first of its columns.
        has_badge = not column.is_input and column.question_key not in asked
        asked.add(None if column.is_input else column.question_key)
        if can_select and column.is_name:
            cells = list(map(_with_checkbox, ids, cells))
        by_column.append(
            [
                f"{opening}{attributes}><div>{values}{badge if has_badge else ''}</div></td>"
                for attributes, values, badge, _, _, _ in cells
            ]
        )
    lines = zip(ids, *by_column, strict=True)
    return headings, Markup("".join(f'<tr id="row-{pk}">{"".join(x)}</tr>\n' for pk, *x in lines))


def _heading(column: Column, cells: list[Parts]) -> Heading:
    """A column is as wide as most of its texts need."""
    filled = [cell for cell in cells if cell[4] != "0"]
    width = fields.width_for_lengths(column.name, [int(cell[4]) for cell in filled])
    return Heading(column, width, bool(filled) and all(cell[5] for cell in filled))


def _with_checkbox(row_id: int, cell: Parts) -> Parts:
    box = (
        '<input type="checkbox" class="team-only" form="selection" name="row"'
        f' value="{row_id}" aria-label="Select {cell[3]}">'
    )
    return cell[0], box + cell[1], *cell[2:]


def batches_shown(table: Table, asked_for: int | None) -> list[progress.Progress]:
    """The one that was asked for, those under way, and else the latest."""
    batches = table.batches.exclude(kind=BatchKind.CHECK).select_related("owner")
    found = list(batches.order_by("-to_announce", "-id")[:RECENT_BATCHES])
    chosen = {batch for batch in found if batch.to_announce}
    chosen.update(batches.filter(pk=asked_for) if asked_for else ())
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
