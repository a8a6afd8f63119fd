"""The list of tables, a table's grid, and a cell's panel."""

from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Q
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from runs.core import archive, permissions
from runs.core.http import Request
from runs.core.ids import parse_id
from runs.core.live import live_page
from runs.core.refusal import Refused
from runs.evidence import current
from runs.evidence import views as evidence
from runs.models import Column, Row, Table
from runs.notifications import inbox
from runs.research import status_text
from runs.results import report
from runs.review_requests import requests
from runs.tables import checking, grid, history, rebuild
from runs.tables.counts import STATES
from runs.tables.view import PAGE_SIZE, View

TABLES_PER_PAGE = 30


def find_table(request: Request, table_id: int) -> Table:
    return permissions.find_table(request.user, table_id)


def find_cell(table: Table, row_id: int, key: int) -> tuple[Row, Column]:
    if not (column := table.columns.filter(key=key).first()):
        raise Http404
    return permissions.find(table.rows.all(), row_id), column


def index(request: Request) -> HttpResponse:
    listed, has_archive = archive.listed(request, permissions.tables(request.user))
    page = Paginator(listed.order_by("-id"), TABLES_PER_PAGE).get_page(request.GET.get("page"))
    context = {"page": page, "tables": summaries(page), "has_archive": has_archive}
    return render(request, "tables/list.html", context)


def summaries(tables: Iterable[Table]) -> list[tuple[Table, int, bool]]:
    """Each with its number of rows, and whether it is being worked on."""
    return [
        (
            table,
            table.row_counts.get("all", 0),
            table.batches.filter(to_announce=True).exists(),
        )
        for table in tables
    ]


def show(request: Request, table_id: int) -> HttpResponse:
    table = find_table(request, table_id)
    context = cache(lambda: _context(request, table))
    response = live_page(request, "tables/table.html", table.revision, context)
    if response.status_code == 200:
        response.content = response.content.replace(grid.ROWS_PLACE, context()["rows"], 1)
    return response


def _context(request: Request, table: Table) -> dict[str, Any]:
    view = View.of(table, request.GET)
    page = Paginator(view, PAGE_SIZE).get_page(request.GET.get("page"))
    may_manage = permissions.can_manage(request.user, table)
    headings, rows = grid.draw(list(page), view.columns, may_manage)
    shown = grid.batches_shown(table, parse_id(request.GET.get("batch", "")))
    for progress in shown:
        inbox.mark_read(request.user, path=progress.batch.get_absolute_url())
    return {
        "table": table,
        "view": view,
        "page": page,
        "rows": rows,
        "headings": headings,
        "may_manage": may_manage,
        "questions": grid.questions(table_id=table.pk),
        "states": STATES,
        "counts": Counter(table.row_counts),
        "batches": shown,
        "offer": grid.offer(table) if table.source_id else None,
        "review_requests": requests.for_page(request.user, table),
        "being_checked": checking.under_way(table),
    }


@never_cache
def cell(request: Request, table_id: int, row_id: int, key: int) -> HttpResponse:
    """Its sources, age and history, and one value's evidence: a panel, or a page of its own."""
    row, column = find_cell(table := find_table(request, table_id), row_id, key)
    if request.method == "POST":
        return _review(request, table, row, column)
    reader = history.Reader()
    answers = reader.answers(row.answers.filter(question_key=column.question_key or 0))[row.pk]
    entries = [] if row.inputs.get(str(key)) else reader.entries(column, answers)
    entry, last = history.shown(entries), next((a.run for a in reversed(answers) if a.run), None)
    stored = row.cells.filter(Q(column=column) | Q(column__is_name=True)).select_related("column")
    context: dict[str, Any] = {
        "table": table,
        "row": row,
        "column": column,
        "cell": next((c for c in stored if c.column == column), None),
        "name": next((c.text for c in stored if c.column.is_name), ""),
        "entry": entry,
        "entries": entries,
        "last_run": None if column.is_input else last,
        "last_words": last and status_text.describe(last, False, ""),
    }
    if entry and entry.originals:
        value = next(
            (v for v in entry.originals if v.key == request.GET.get("key")), entry.originals[0]
        )
        context |= evidence.panel_context(entry.run, value)
    elif entry and column.is_report:
        output = entry.run.body.output
        written = report.render(output.text, output.urls, stands_alone=True)
        wrong = current.wrong_claims(written.claims, entry.assessments)
        context |= {"report": written, "wrong": wrong}
    return render(
        request, "tables/cell_panel.html" if request.htmx else "tables/cell.html", context
    )


def _review(request: Request, table: Table, row: Row, column: Column) -> HttpResponse:
    """As on the run's page, and the row shows it at once."""
    answer = permissions.find(row.answers.exclude(run=None), request.GET.get("answer", ""))
    if not row.cells.filter(column=column, answer=answer).exists():
        said = "Not saved: this cell has just been refreshed. Look at it, and save again."
        if not request.htmx:
            raise Refused(said)
        return JsonResponse({"errors": [said]}, status=409)
    response = evidence.value(request, answer.run_id or 0)
    rebuild.rebuild(table, only=row.pk)
    return response


def next_to_review(request: Request, table_id: int) -> HttpResponse:
    view = View.of(table := find_table(request, table_id), request.GET)
    is_back = "back" in request.GET
    found = grid.next_to_review(view, parse_id(request.GET.get("after", "")) or 0, is_back)
    if found is None:
        return redirect(table.get_absolute_url() + view.query())
    page, row_id = found
    place = f"#{'last' if is_back else 'first'}-{row_id}"
    return redirect(table.get_absolute_url() + view.query(page=page) + place)
