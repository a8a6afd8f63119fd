"""Downloads. The Office writers are imported on first use: most processes never need them."""

from collections.abc import Iterable
from datetime import datetime

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.http import content_disposition_header

from runs import exactjson
from runs.exports import csvfile, markdown, sheet
from runs.exports.paper import Cover, file_name
from runs.models import Batch, Connection, Run, Status
from runs.results import fields, records
from runs.services import addresses, batch_table, reviews
from runs.views import wording
from runs.views.access import Request
from runs.views.errors import explain

OFFICE = "application/vnd.openxmlformats-officedocument"
TYPES = {
    "csv": "text/csv; charset=utf-8",
    "docx": f"{OFFICE}.wordprocessingml.document",
    "json": "application/json",
    "md": "text/markdown; charset=utf-8",
    "xlsx": f"{OFFICE}.spreadsheetml.sheet",
}


def run(request: Request, run_id: int, extension: str) -> HttpResponse:
    run = get_object_or_404(Run, pk=run_id, status=Status.COMPLETED)
    cover = make_cover(request, run.body.query, run.created_at, run.get_absolute_url())
    cover.caveats.extend(filter(None, [wording.caveat(run)]))
    output, marks = run.body.output, reviews.marks_of(run)
    if extension == "json":
        content = exactjson.dumps(exactjson.loads(run.body.envelope), indent=2).encode()
    elif extension == "md":
        content = markdown.write(output, cover, marks)
    elif extension == "docx":
        from runs.exports import word

        content = word.write(output, cover, marks)
    elif (data := fields.read(output)) and data.root:
        rows, notes = records.rows(data.root), [" ".join(cover.caveats)] if cover.caveats else []
        lines = [sheet.Line([], row, marks, [*notes]) for row in rows]
        grid = sheet.grid([], records.columns(rows), ["Note"] * len(notes), lines)
        return spreadsheet(grid, run.title, cover, extension)
    else:
        return explain(404, "This run has no table", "Export it as Word or Markdown instead.")
    return download(content, run.title, cover, extension)


def batch(request: Request, batch_id: int, extension: str) -> HttpResponse:
    batch = get_object_or_404(Batch, pk=batch_id)
    cover = make_cover(request, batch.query, batch.created_at, batch.get_absolute_url())
    site, lines = addresses.site(request), list[sheet.Line]()
    for entry in batch_table.entries(batch.rows.all()):
        row, run = entry.row, entry.row.run
        notes = [row.problem and f"{row.problem}.", *cover.caveats]
        after: list[sheet.Cell] = [
            wording.row_status(row),
            sheet.Links([site + run.get_absolute_url()]) if run else "",
            " ".join(filter(None, notes)),
        ]
        if not batch.output_schema:
            cited = [f"[{source.id}] {source.url}" for source in entry.sources]
            after = [entry.report, "\n".join(cited), *after]
        lines += [sheet.Line(row.cells, record, entry.marks, after) for record in entry.records]
    closing = [*([] if batch.output_schema else ["Report", "Sources"]), "Status", "Run", "Note"]
    grid = sheet.grid(batch.columns, records.columns(line.row for line in lines), closing, lines)
    return spreadsheet(grid, str(batch), cover, extension)


def make_cover(request: Request, question: str, when: datetime, path: str) -> Cover:
    is_sandbox = Connection.load().answers_are_invented
    caveats = ["Sandbox: invented data, not from Seltz."] if is_sandbox else []
    return Cover(question, timezone.localtime(when), addresses.site(request) + path, caveats)


def spreadsheet(
    grid: Iterable[list[sheet.Cell]], title: str, cover: Cover, extension: str
) -> HttpResponse:
    if extension == "csv":
        return download(csvfile.write(grid), title, cover, extension)
    if extension != "xlsx":
        raise Http404
    from runs.exports import xlsx

    try:
        return download(xlsx.write(grid, cover), title, cover, extension)
    except xlsx.TooWide as error:
        return explain(400, "This table is too wide", str(error))


def download(content: bytes, title: str, cover: Cover, extension: str) -> HttpResponse:
    disposition = content_disposition_header(True, file_name(title, cover.researched_at, extension))
    return HttpResponse(content, TYPES[extension], headers={"Content-Disposition": disposition})
