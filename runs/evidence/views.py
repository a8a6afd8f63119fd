from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from runs.core import permissions, spending
from runs.core.http import Request
from runs.evidence import checks, reviews
from runs.evidence.assessment import Assessment
from runs.evidence.forms import ReviewForm
from runs.models import Status
from runs.results import fields, links, report


@require_POST
def check_run(request: Request, run_id: int) -> HttpResponse:
    run = permissions.find_run(request.user, run_id, status=Status.COMPLETED)
    start_check(
        request, checks.estimate(run.scope, permissions.runs(request.user).filter(pk=run.pk))
    )
    return redirect(run)


def start_check(request: Request, estimate: checks.Estimate) -> None:
    try:
        checks.start(request.user, estimate)
    except spending.OverLimit as error:
        messages.error(request, str(error))


def value(request: Request, run_id: int) -> HttpResponse:
    """One value's passage and reviews: a panel beside the table, or a page of its own."""
    run = permissions.find_run(request.user, run_id, status=Status.COMPLETED)
    data, key = fields.read(run.body.output), request.GET.get("key")
    value = next((value for value in data.values if value.key == key), None) if data else None
    if value is None:
        raise Http404
    form = ReviewForm(request.POST or None)
    if is_saved := form.is_valid():
        reviews.record(run.id, value.key, request.user, **form.cleaned_data)
        if not request.htmx:
            return redirect(request.get_full_path())
        form = ReviewForm()
    urls = [links.fetchable(source.url) for source in value.sources]
    context = {
        "run": run,
        "item": value,
        "form": form,
        "assessment": reviews.assessments_of(run).get(value.key, Assessment()),
        "history": list(run.reviews.filter(key=value.key).select_related("by").reverse()),
        "pages": checks.stored_pages(run, urls).values(),
    }
    response = render(
        request, "evidence/panel.html" if request.htmx else "evidence/value.html", context
    )
    return trigger_client_event(response, "refresh", {"target": "body"}) if is_saved else response


def stored_page(request: Request, page_id: int) -> HttpResponse:
    page = permissions.find(
        permissions.stored_pages(request.user), page_id, fetched_at__isnull=False
    )
    return render(
        request, "evidence/stored_page.html", {"page": page, "html": report.render(page.text).html}
    )
