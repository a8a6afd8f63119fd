from typing import Any

from django.http import HttpResponse

from runs.core import permissions
from runs.core.http import Request
from runs.core.live import live_page
from runs.models import Revision
from runs.research import run_list
from runs.research.examples import EXAMPLES
from runs.research.forms.filters import FilterForm


def show(request: Request) -> HttpResponse:
    return live_page(
        request, "research/list.html", Revision.load().number, lambda: _context(request)
    )


def _context(request: Request) -> dict[str, Any]:
    form = FilterForm(request.GET)
    projects = run_list.projects_of(request.user)
    page, table = run_list.Page(), None
    if form.is_valid():
        filters = form.filters()
        table = (
            permissions.find(permissions.tables(request.user), filters.table)
            if filters.table
            else None
        )
        page = run_list.page(request.user, filters, projects)
    return {
        "form": form,
        "page": page,
        "table": table,
        "projects": projects,
        "statuses": run_list.STATUS_FILTERS,
        "people": run_list.people(),
        "is_filtered": any(request.GET.get(name) for name in form.fields),
        "examples": EXAMPLES,
    }
