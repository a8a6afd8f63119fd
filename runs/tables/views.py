from typing import Any

from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from runs.core import guard, permissions, spending
from runs.core.http import Request
from runs.core.live import live_page
from runs.evidence import checks
from runs.models import Batch, Revision
from runs.notifications import inbox
from runs.research.views import ask
from runs.tables import batches, grid
from runs.tables.forms import BatchForm

ROWS_PER_PAGE = 50
BATCHES_PER_PAGE = 20


def index(request: Request) -> HttpResponse:
    def context() -> dict[str, Any]:
        newest = permissions.batches(request.user).order_by("-id")
        page = Paginator(newest, BATCHES_PER_PAGE).get_page(request.GET.get("page"))
        return {"page": page, "batches": [(batch, batches.progress(batch)) for batch in page]}

    return live_page(request, "tables/list.html", Revision.load().number, context)


def new(request: Request) -> HttpResponse:
    permissions.require_submitter(request.user)
    form = BatchForm(request.POST or None, request.FILES or None, initial=ask.initial(request))
    context: dict[str, Any] = {"form": form, "trial": batches.TRIAL}
    if form.is_valid() and (plan := form.plan):
        context |= {"plan": plan, "shown": form.shown()}
        try:
            # Nothing starts that was not previewed.
            if (start := request.POST.get("start")) and "seen" in request.POST:
                asked = request.user, form.run_request(), plan, form.file_name, start != "all"
                return guard.press(request, lambda: batches.start(*asked), form.shown)
            each = spending.price(form.cleaned_data["effort"])
            spending.require_room(request.user, each * len(plan.questions))
        except guard.Stale as error:
            context["stale"] = str(error)
        except spending.OverLimit as error:
            context["over_limit"] = str(error)
    return render(request, "tables/new.html", context)


def show(request: Request, batch_id: int) -> HttpResponse:
    def context() -> dict[str, Any]:
        batch, group = _find(request, batch_id), request.GET.get("show", "")
        counts = batches.progress(batch)
        inbox.mark_read(request.user, path=request.path)
        rows = batch.rows.filter(batches.GROUPS.get(group, Q()))
        lines = Paginator(rows.values_list("line", flat=True), ROWS_PER_PAGE)
        page = lines.get_page(request.GET.get("page"))
        table = list(grid.entries(batch.rows.filter(line__in=list(page))))
        return {
            "batch": batch,
            "counts": counts,
            "shown": {
                name: batches.shown(batch, counts[f"{name}_runs"])
                for name in ("waiting", "failed")
                if counts[f"{name}_runs"]
            },
            "cost": batches.cost(batch),
            "checking": checks.progress(batch.scope),
            "group": group if group in batches.GROUPS else "",
            "page": page,
            "table": table,
            "columns": grid.columns(table),
        }

    return live_page(request, "tables/batch.html", Revision.load().number, context)


@require_POST
def run_rows(request: Request, batch_id: int, group: str) -> HttpResponse:
    permissions.require_manager(request.user, batch := _find(request, batch_id), "change")
    return guard.press(
        request,
        lambda: batches.run_rows(batch, request.user, group),
        lambda: batches.shown(batch, batches.progress(batch)[f"{group}_runs"]),
    )


@require_POST
def cancel(request: Request, batch_id: int) -> HttpResponse:
    batches.cancel_rest(batch := _find(request, batch_id), request.user)
    return redirect(batch)


@require_POST
def resume(request: Request, batch_id: int) -> HttpResponse:
    batches.resume(batch := _find(request, batch_id), request.user)
    return redirect(batch)


def check(request: Request, batch_id: int) -> HttpResponse:
    permissions.require_submitter(request.user)
    batch = _find(request, batch_id)
    estimate = checks.estimate(batch.scope, batch.runs.all())
    shown = guard.price(estimate.cost)

    def start() -> Batch:
        checks.start(request.user, estimate)
        return batch

    if request.method == "POST":
        return guard.press(request, start, lambda: shown)
    return render(
        request, "tables/check.html", {"batch": batch, "estimate": estimate, "shown": shown}
    )


def _find(request: Request, batch_id: int) -> Batch:
    return permissions.find(permissions.batches(request.user), batch_id)
