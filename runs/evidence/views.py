from typing import Any

from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from runs.core import guard, permissions
from runs.core.http import Request
from runs.evidence import checks, current, reviews
from runs.evidence.forms import ReviewForm
from runs.models import Run, Status
from runs.results import fields, links, report


@require_POST
def check_run(request: Request, run_id: int) -> HttpResponse:
    run = permissions.find_run(request.user, run_id, status=Status.COMPLETED)
    estimate = checks.estimate(run.scope, permissions.runs(request.user).filter(pk=run.pk))

    def start() -> Run:
        checks.start(request.user, estimate)
        return run

    return guard.press(request, start, lambda: guard.price(estimate.cost))


@never_cache
def value(request: Request, run_id: int) -> HttpResponse:
    """One value's passage and reviews: a panel beside the table, or a page of its own."""
    run = permissions.find_run(request.user, run_id, status=Status.COMPLETED)
    data, key = fields.read(run.body.output), request.GET.get("key")
    value = next((value for value in data.values if value.key == key), None) if data else None
    if value is None:
        raise Http404
    form = ReviewForm(request.POST or None, value, run.body.output_schema)

    def shown() -> guard.Shown:
        return {"review": f"#{reviews.assessment_of(run, value).version}"}

    def record() -> str:
        reviews.record(run, value, request.user, **form.cleaned_data)
        return request.get_full_path()

    done = guard.submit(request, form, record, shown)
    context: dict[str, Any] = panel_context(run, value) | {"form": form}
    if form.is_bound and request.htmx:
        errors = [error for listed in form.errors.values() for error in listed]
        reply = {"errors": errors, "version": context["assessment"].version}
        return JsonResponse(reply, status=200 if done else 409)
    template = "evidence/panel.html" if request.htmx else "evidence/value.html"
    return done or render(request, template, context)


def panel_context(run: Run, value: fields.Value) -> dict[str, Any]:
    assessment = reviews.assessment_of(run, value)
    return {
        "run": run,
        "item": value,
        "current": current.value(value, assessment),
        "shown": {"review": f"#{assessment.version}"},
        "assessment": assessment,
        "pages": checks.stored_pages(run, [links.fetchable(s.url) for s in value.sources]).values(),
    }


def stored_page(request: Request, page_id: int) -> HttpResponse:
    page = permissions.find(
        permissions.stored_pages(request.user), page_id, fetched_at__isnull=False
    )
    return render(
        request,
        "evidence/stored_page.html",
        {"page": page, "html": report.render(page.text, {}).html},
    )
