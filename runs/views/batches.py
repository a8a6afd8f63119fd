from functools import partial
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from runs.forms.batch import BatchForm
from runs.models import Batch, Revision
from runs.services import batch_table, batches, checks, notices, spending
from runs.views import ask
from runs.views.access import Request, require_submitter
from runs.views.live import live_page

ROWS_PER_PAGE = 50
BATCHES_PER_PAGE = 20


def index(request: Request) -> HttpResponse:
    def context() -> dict[str, Any]:
        newest = Batch.objects.select_related("owner").order_by("-id")
        page = Paginator(newest, BATCHES_PER_PAGE).get_page(request.GET.get("page"))
        return {"page": page, "progress": batches.progress}

    return live_page(request, "batches/list.html", Revision.load().number, context)


def new(request: Request) -> HttpResponse:
    require_submitter(request)
    form = BatchForm(request.POST or None, request.FILES or None, initial=ask.initial(request))
    context: dict[str, Any] = {"form": form, "trial": batches.TRIAL}
    if form.is_valid() and form.plan:
        start, key = request.POST.get("start"), form.preview_key
        context |= {"plan": form.plan, "preview_key": key, "is_stale": bool(start)}
        try:
            if start and key and form.cleaned_data["previewed"] == key:
                context["is_stale"] = False
                batch, is_new = batches.start(
                    request.user, form.ask(), form.plan, form.file_name, start != "all", key
                )
                if not is_new:
                    messages.info(request, "That form was already sent, and this is its batch.")
                return redirect(batch)
            each = spending.price(form.cleaned_data["effort"])
            spending.require_room(request.user, each * len(form.plan.questions))
        except spending.OverLimit as error:
            context["over_limit"] = str(error)
    return render(request, "batches/new.html", context)


def show(request: Request, batch_id: int) -> HttpResponse:
    def context() -> dict[str, Any]:
        batch = get_object_or_404(Batch, pk=batch_id)
        group = request.GET.get("show", "")
        rows = batch.rows.filter(batches.GROUPS.get(group, Q()))
        lines = Paginator(rows.values_list("line", flat=True), ROWS_PER_PAGE)
        page = lines.get_page(request.GET.get("page"))
        table = list(batch_table.entries(batch.rows.filter(line__in=list(page))))
        return {
            "batch": batch,
            "counts": batches.progress(batch),
            "offer": partial(batches.offer_of, batch),
            "cost": batches.cost(batch),
            "checking": checks.progress(batch.scope),
            "group": group if group in batches.GROUPS else "",
            "page": page,
            "table": table,
            "columns": batch_table.columns(table),
        }

    if not request.htmx:
        notices.mark_read(request.user, path=request.path)
    return live_page(request, "batches/batch.html", Revision.load().number, context)


@require_POST
def act(request: Request, batch_id: int) -> HttpResponse:
    batch = get_object_or_404(Batch, pk=batch_id)
    try:
        match request.POST.get("do", "").split():
            case ["waiting" | "failed" as group, offer]:
                if not batches.run_rows(batch, request.user, batches.GROUPS[group], offer):
                    messages.info(request, "That was done already, or the batch has changed since.")
            case ["cancel"]:
                batches.cancel_rest(batch, request.user)
            case ["resume"]:
                batches.resume(batch, request.user)
    except spending.OverLimit as error:
        messages.error(request, str(error))
    return redirect(batch)
