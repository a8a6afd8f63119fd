from dataclasses import replace
from datetime import date
from typing import Any

from django.conf import settings
from django.http import Http404, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from runs.core import permissions, spending
from runs.core.errors import error_page
from runs.core.http import Request, site_url
from runs.core.ids import parse_id
from runs.models import Team
from runs.sharing import downloads
from runs.sharing.exports import csvfile
from runs.usage import charges, export, lines, totals
from runs.usage.forms import SelectionForm
from runs.usage.names import PARTS, PRIVATE, Names
from runs.usage.selection import DAY, Selection, end_of_month

MAX_SMALL_EXPORT = 2000  # Charges of one kind.


def show(request: Request) -> HttpResponse:
    form, names, user = SelectionForm(request.GET), Names(request.user), request.user
    if not form.is_valid():
        return _refuse(request, form, names)
    selection, team = _selection(form, names), Team.load()
    context = _context(request, selection, names)
    first, is_current = selection.since, selection.since == spending.this_month()
    if selection.is_one_month:
        context["earlier"] = _month(selection, (first - DAY).replace(day=1))
        context["later"] = None if is_current else _month(selection, selection.until + DAY)
    if selection.is_one_month and not selection.is_filtered:  # Limits are by the month.
        context["team_limit"] = team.team_limit
        context["limits"] = {pk: spending.limit_of(p, team) for pk, p in names.people.items()}
        if is_current and context["usage"].private and permissions.can_submit(user):
            context["own"] = spending.spent(user)
    context["periods"] = totals.by_period(user, selection)
    return render(request, "usage/usage.html", context)


def runs(request: Request) -> HttpResponse:
    form, names = SelectionForm(request.GET), Names(request.user)
    if not form.is_valid():
        return _refuse(request, form, names)
    selection, before = _selection(form, names), parse_id(request.GET.get("before", ""))
    listed, cursor = lines.page(charges.seen_by(request.user, selection), before)
    context = {"lines": listed, "cursor": cursor, "is_first": not before}
    return render(request, "usage/runs.html", _context(request, selection, names) | context)


def export_csv(request: Request) -> HttpResponseBase:
    form, names = SelectionForm(request.GET), Names(request.user)
    if not form.is_valid():
        return error_page(400, "Nothing was exported", " ".join(_problems(form)))
    selection = _selection(form, names)
    project = names.project(parse_id(selection.project)) if selection.project else ""
    name = slugify(f"usage {project} {selection.since} to {selection.until}", allow_unicode=True)
    if any(c.rows[MAX_SMALL_EXPORT:].exists() for c in charges.seen_by(request.user, selection)):
        return downloads.in_child(_csv, request, selection, name)
    return _csv(request, selection, name)


def _csv(request: Request, selection: Selection, name: str) -> HttpResponseBase:
    return StreamingHttpResponse(
        csvfile.write(export.grid(request.user, selection, site_url(request))),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": content_disposition_header(True, f"{name}.csv")},
    )


def _selection(form: SelectionForm, names: Names) -> Selection:
    selection = form.selection()
    for given, known in ((selection.project, names.projects), (selection.person, names.people)):
        if given.isdigit() and int(given) not in known:
            raise Http404
    return selection


def _month(selection: Selection, first: date) -> Selection:
    return replace(selection, since=first, until=end_of_month(first))


def _context(request: Request, selection: Selection, names: Names) -> dict[str, Any]:
    return {
        "selection": selection,
        "asked": selection.params(),
        "usage": totals.of(request.user, selection),
        "names": names,
        "parts": PARTS,
        "private_name": PRIVATE,
        "zone": settings.TIME_ZONE,
    }


def _problems(form: SelectionForm) -> list[str]:
    of_fields = [f"{field.label}: {error}" for field in form for error in field.errors]
    return [*map(str, form.non_field_errors()), *of_fields]


def _refuse(request: Request, form: SelectionForm, names: Names) -> HttpResponse:
    context = {"asked": request.GET, "names": names, "problems": _problems(form)}
    return render(request, "usage/refused.html", context, status=400)
