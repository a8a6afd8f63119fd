from typing import Any

from django.http import HttpResponse

from runs.forms.filters import FilterForm
from runs.models import Revision, User
from runs.services import browse
from runs.views.access import Request
from runs.views.examples import EXAMPLES
from runs.views.live import live_page


def show(request: Request) -> HttpResponse:
    return live_page(request, "runs/list.html", Revision.load().number, lambda: _context(request))


def _context(request: Request) -> dict[str, Any]:
    form = FilterForm(request.GET)
    runs, cursor = browse.page(form.filters()) if form.is_valid() else ([], None)
    return {
        "form": form,
        "runs": runs,
        "cursor": cursor,
        "statuses": browse.STATUS_FILTERS,
        "people": {user.pk: str(user) for user in User.objects.order_by("username")},
        "is_filtered": any(request.GET.get(name) for name in form.fields),
        "examples": EXAMPLES,
    }
