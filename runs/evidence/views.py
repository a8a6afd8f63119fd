from collections.abc import Iterator
from typing import Any

from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from runs.core import guard, permissions, spending
from runs.core.http import Request
from runs.evidence import checks, current, reading, reviews
from runs.evidence.forms import ReviewForm
from runs.evidence.matching.titles import page_title
from runs.models import Run, Status
from runs.results import fields, links, report
from runs.results.claims import Claim


@require_POST
def check_run(request: Request, run_id: int) -> HttpResponse:
    run = permissions.find_run(request.user, run_id, status=Status.COMPLETED)
    estimate = checks.estimate_for(run, reading.result_of(run).cited_urls)

    def start() -> Run:
        checks.start(request.user, run, estimate)
        return run

    spending.read_ahead(request.user, run.project)
    return guard.press(request, start, lambda: guard.price(estimate.cost))


@never_cache
def value(request: Request, run_id: int) -> HttpResponse:
    """One value's passage and reviews: a panel beside the table, or a page of its own."""
    run = permissions.find_run(request.user, run_id, status=Status.COMPLETED)
    data, key = reading.result_of(run).fields, request.GET.get("key")
    return _review(request, run, (v for v in (data.values if data else ()) if v.key == key))


@never_cache
def claim(request: Request, run_id: int, number: int) -> HttpResponse:
    run = permissions.find_run(request.user, run_id, status=Status.COMPLETED)
    listed = reading.result_of(run).report.claims
    return _review(request, run, (claim for claim in listed if claim.number == number))


def _review(request: Request, run: Run, found: Iterator[fields.Value]) -> HttpResponse:
    if (value := next(found, None)) is None:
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
    assessment = reviews.in_full(run, value)
    return {
        "run": run,
        "is_claim": isinstance(value, Claim),
        "titles": checks.titles(run),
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
    context = {"title": page_title(page.text), "html": report.render(page.text, {}).html}
    return render(request, "evidence/stored_page.html", context | {"page": page})
