"""Downloads. The Office writers are imported on first use: most processes never need them."""

from dataclasses import replace
from datetime import datetime

from django.http import Http404, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header

from runs import exactjson
from runs.core import permissions
from runs.core.errors import error_page
from runs.core.http import Request, site_url
from runs.evidence import current, reviews
from runs.models import Run, SeltzHealth, Status, Table
from runs.research import status_text, threads
from runs.results import fields, records
from runs.sharing import downloads
from runs.sharing.exports import csvfile, markdown, sheet
from runs.sharing.exports.contents import Contents
from runs.sharing.exports.cover import Cover
from runs.sharing.table_lines import TableLines
from runs.tables.view import View

SANDBOX = "Sandbox: invented data, not from Seltz."
TRAIL = "Internal copy with review trail: it holds Seltz’s values and the team’s notes and names."
MAX_WORD_ROWS, MAX_WORD_CELLS = 1_000, 10_000
# Up to here, an export takes less than starting a process would.
MAX_SMALL_ROWS, MAX_SMALL_CELLS = 200, 4_000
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
    if extension in ("md", "docx"):
        return _document(request, run, extension)
    caveat = status_text.caveat(run)
    cover = make_cover(request, run.heading, run.created_at, run, caveat)
    output, assessments = run.body.output, reviews.assessments_of(run)
    if extension == "json":
        envelope = exactjson.dumps(exactjson.loads(run.body.envelope), indent=2)
        return download(envelope.encode(), replace(cover, has_trail=False), extension)
    if (data := fields.read(output)) and (root := current.data(data, assessments).root):
        lines = sheet.Spreadsheet.of_run(records.rows(root), assessments, run.outcome, caveat)
        if extension == "csv":
            return download(b"".join(csvfile.write(sheet.grid(lines, cover))), cover, extension)
        return _workbook(lines, cover, extension)
    return error_page(404, "This run has no table", "Export it as Word or Markdown instead.")


def _document(request: Request, run: Run, extension: str) -> HttpResponse:
    thread = threads.of(request.user, run) if request.GET.get("thread") == "1" else None
    runs = [each for each, _ in thread.runs if each.status == Status.COMPLETED] if thread else [run]
    listed: list[Contents] = []
    for each in runs:
        caveat = status_text.caveat(each)
        cover = make_cover(request, each.heading, each.created_at, each, caveat)
        if listed:  # What holds for the whole document is said once.
            cover = replace(cover, caveats=[caveat] if caveat else [])
        assessments = (reviews.with_excerpts if cover.has_trail else reviews.assessments_of)(each)
        link = thread and thread.follow_ups.get(each.id)
        contents = Contents.read(each.body.output, cover, assessments)
        listed.append(replace(contents, passage=link.passage if link else ""))
    if extension == "md":
        return download(markdown.write(listed), listed[0].cover, extension)
    from runs.sharing.exports import word

    return download(word.write(listed), listed[0].cover, extension)


def table(request: Request, table_id: int, extension: str) -> HttpResponseBase:
    table = permissions.find(permissions.tables(request.user), table_id)
    if extension not in ("csv", "docx", "xlsx"):
        raise Http404
    view = View.of(table, request.GET)
    count = view.rows()[: MAX_SMALL_ROWS + 1].count()
    if count > MAX_SMALL_ROWS or count * len(view.columns) > MAX_SMALL_CELLS:
        return downloads.in_child(_table, request, view, extension)
    return _table(request, view, extension)


def _table(request: Request, view: View, extension: str) -> HttpResponseBase:
    table, lines = view.table, TableLines(view, site_url(request) if _has_trail(request) else "")
    first, last = lines.researched_between()
    cover = make_cover(request, table.name, last, table)
    cover = replace(cover, first_researched_at=timezone.localtime(first))
    data = lines.spreadsheet()
    if extension == "csv":
        content = csvfile.write(sheet.grid(data, cover))
        return StreamingHttpResponse(content, headers=_headers(cover, extension))
    if extension == "xlsx":
        from runs.sharing.exports import xlsx

        return StreamingHttpResponse(xlsx.write(data, cover), headers=_headers(cover, extension))
    most = min(MAX_WORD_ROWS, MAX_WORD_CELLS // len(data.columns))
    if len(lines.row_ids) > most:
        return error_page(
            400,
            "This table is too large for Word",
            f"With these columns Word takes {most:,} rows, and this has {len(lines.row_ids):,}. "
            "Filter the rows, hide some columns, or export Excel or CSV.",
        )
    from runs.sharing.exports import word

    return download(word.write_table(data, cover), cover, extension)


def make_cover(
    request: Request, heading: str, when: datetime, work: Run | Table, caveat: str = ""
) -> Cover:
    has_trail = _has_trail(request)
    caveats = [
        TRAIL if has_trail else "",
        SANDBOX if SeltzHealth.load().uses_sandbox else "",
        caveat,
    ]
    # Only then, because making an address loads every page's code into a download's process.
    link = site_url(request) + work.get_absolute_url() if has_trail else ""
    return Cover(heading, timezone.localtime(when), [*filter(None, caveats)], has_trail, link)


def _workbook(data: sheet.Spreadsheet, cover: Cover, extension: str) -> HttpResponse:
    if extension != "xlsx":
        raise Http404
    from runs.sharing.exports import worksheet, xlsx

    try:
        return download(b"".join(xlsx.write(data, cover)), cover, extension)
    except worksheet.TooLarge as error:
        return error_page(400, "This table is too large for Excel", str(error))


def download(content: bytes, cover: Cover, extension: str) -> HttpResponse:
    return HttpResponse(content, headers=_headers(cover, extension))


def _has_trail(request: Request) -> bool:
    return request.GET.get("trail") == "1"


def _headers(cover: Cover, extension: str) -> dict[str, str | None]:
    disposition = content_disposition_header(True, cover.file_name(extension))
    return {"Content-Type": TYPES[extension], "Content-Disposition": disposition}
