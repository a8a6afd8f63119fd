"""Downloads. The Office writers are imported on first use: most processes never need them."""

from dataclasses import replace
from datetime import datetime

from django.http import Http404, HttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header

from runs import exactjson
from runs.core import permissions
from runs.core.errors import error_page
from runs.core.http import Request, site_url
from runs.evidence import current, reviews
from runs.models import SeltzHealth, Status
from runs.research import status_text
from runs.results import fields, records
from runs.sharing.exports import csvfile, markdown, sheet
from runs.sharing.exports.cover import Cover

SANDBOX = "Sandbox: invented data, not from Seltz."
TRAIL = "Internal copy with review trail: it holds Seltz’s values and the team’s notes and names."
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
    caveat = status_text.caveat(run)
    cover = make_cover(request, run.heading, run.created_at, run.get_absolute_url(), caveat)
    output, assessments = run.body.output, reviews.assessments_of(run)
    if extension == "json":
        envelope = exactjson.dumps(exactjson.loads(run.body.envelope), indent=2)
        return download(envelope.encode(), replace(cover, has_trail=False), extension)
    if extension == "md":
        return download(markdown.write(output, cover, assessments), cover, extension)
    if extension == "docx":
        from runs.sharing.exports import word

        return download(word.write(output, cover, assessments), cover, extension)
    if (data := fields.read(output)) and (root := current.data(data, assessments).root):
        lines = [sheet.Line(row, assessments, run.outcome, caveat) for row in records.rows(root)]
        return spreadsheet(sheet.Table(lines), cover, extension)
    return error_page(404, "This run has no table", "Export it as Word or Markdown instead.")


def table(request: Request, table_id: int, extension: str) -> HttpResponse:
    raise Http404


def make_cover(
    request: Request, heading: str, when: datetime, path: str, caveat: str = ""
) -> Cover:
    has_trail = request.GET.get("trail") == "1"
    caveats = [
        TRAIL if has_trail else "",
        SANDBOX if SeltzHealth.load().uses_sandbox else "",
        caveat,
    ]
    link = site_url(request) + path if has_trail else ""
    return Cover(heading, timezone.localtime(when), [*filter(None, caveats)], has_trail, link)


def spreadsheet(table: sheet.Table, cover: Cover, extension: str) -> HttpResponse:
    if extension == "csv":
        return download(csvfile.write(sheet.grid(table, cover)), cover, extension)
    if extension != "xlsx":
        raise Http404
    from runs.sharing.exports import worksheet, xlsx

    try:
        return download(xlsx.write(table, cover), cover, extension)
    except worksheet.TooWide as error:
        return error_page(400, "This table is too wide", str(error))


def download(content: bytes, cover: Cover, extension: str) -> HttpResponse:
    disposition = content_disposition_header(True, cover.file_name(extension))
    return HttpResponse(content, TYPES[extension], headers={"Content-Disposition": disposition})
