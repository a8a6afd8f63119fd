"""Downloads. The Office writers are imported on first use: most processes never need them."""

from collections.abc import Iterable
from datetime import datetime

from django.http import Http404, HttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header

from runs import exactjson
from runs.core import permissions
from runs.core.errors import error_page
from runs.core.http import Request, site_url
from runs.evidence import reviews
from runs.models import SeltzHealth, Status
from runs.research import status_text
from runs.results import fields, records
from runs.sharing.exports import csvfile, markdown, sheet
from runs.sharing.exports.cover import Cover, file_name
from runs.tables import grid

OFFICE = "application/vnd.openxmlformats-officedocument"
TYPES = {
    "csv": "text/csv; charset=utf-8",
    "docx": f"{OFFICE}.wordprocessingml.document",
    "json": "application/json",
    "md": "text/markdown; charset=utf-8",
    "xlsx": f"{OFFICE}.spreadsheetml.sheet",
}


def run(request: Request, run_id: int, extension: str) -> HttpResponse:
    run = permissions.find_run(request.user, run_id, status=Status.COMPLETED)
    cover = make_cover(request, run.body.query, run.created_at, run.get_absolute_url())
    cover.caveats.extend(filter(None, [status_text.caveat(run)]))
    output, assessments = run.body.output, reviews.assessments_of(run)
    if extension == "json":
        content = exactjson.dumps(exactjson.loads(run.body.envelope), indent=2).encode()
    elif extension == "md":
        content = markdown.write(output, cover, assessments)
    elif extension == "docx":
        from runs.sharing.exports import word

        content = word.write(output, cover, assessments)
    elif (data := fields.read(output)) and data.root:
        rows, notes = records.rows(data.root), [" ".join(cover.caveats)] if cover.caveats else []
        lines = [sheet.Line([], row, assessments, [*notes]) for row in rows]
        cells = sheet.grid([], records.columns(rows), ["Note"] * len(notes), lines)
        return spreadsheet(cells, run.title, cover, extension)
    else:
        return error_page(404, "This run has no table", "Export it as Word or Markdown instead.")
    return download(content, run.title, cover, extension)


def batch(request: Request, batch_id: int, extension: str) -> HttpResponse:
    batch = permissions.find(permissions.batches(request.user), batch_id)
    cover = make_cover(request, batch.query, batch.created_at, batch.get_absolute_url())
    site, lines = site_url(request), list[sheet.Line]()
    for entry in grid.entries(batch.rows.all()):
        row, run = entry.row, entry.row.run
        notes = [row.problem and f"{row.problem}.", *cover.caveats]
        after: list[sheet.Cell] = [
            status_text.row_status(row),
            sheet.Links([site + run.get_absolute_url()]) if run else "",
            " ".join(filter(None, notes)),
        ]
        if not batch.output_schema:
            cited = [f"[{source.id}] {source.url}" for source in entry.sources]
            after = [entry.report, "\n".join(cited), *after]
        lines += [
            sheet.Line(row.cells, record, entry.assessments, after) for record in entry.records
        ]
    closing = [*([] if batch.output_schema else ["Report", "Sources"]), "Status", "Run", "Note"]
    cells = sheet.grid(batch.columns, records.columns(line.row for line in lines), closing, lines)
    return spreadsheet(cells, str(batch), cover, extension)


def make_cover(request: Request, question: str, when: datetime, path: str) -> Cover:
    is_sandbox = SeltzHealth.load().uses_sandbox
    caveats = ["Sandbox: invented data, not from Seltz."] if is_sandbox else []
    return Cover(question, timezone.localtime(when), site_url(request) + path, caveats)


def spreadsheet(
    cells: Iterable[list[sheet.Cell]], title: str, cover: Cover, extension: str
) -> HttpResponse:
    if extension == "csv":
        return download(csvfile.write(cells), title, cover, extension)
    if extension != "xlsx":
        raise Http404
    from runs.sharing.exports import xlsx

    try:
        return download(xlsx.write(cells, cover), title, cover, extension)
    except xlsx.TooWide as error:
        return error_page(400, "This table is too wide", str(error))


def download(content: bytes, title: str, cover: Cover, extension: str) -> HttpResponse:
    disposition = content_disposition_header(True, file_name(title, cover.researched_at, extension))
    return HttpResponse(content, TYPES[extension], headers={"Content-Disposition": disposition})
