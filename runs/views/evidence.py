from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from runs.evidence.findings import Mark
from runs.forms.review import ReviewForm
from runs.models import Batch, Run, Status, StoredPage
from runs.results import fields, links, report
from runs.services import checks, reviews, spending
from runs.views.access import Request, require_submitter


@require_POST
def check_run(request: Request, run_id: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=run_id, status=Status.COMPLETED)
    _start(request, checks.estimate(run.scope, Run.objects.filter(pk=run.pk)))
    return redirect(run)


def check_batch(request: Request, batch_id: int) -> HttpResponse:
    require_submitter(request)
    batch = get_object_or_404(Batch, pk=batch_id)
    estimate = checks.estimate(batch.scope, batch.runs.all())
    shown = request.POST.get("pages", str(len(estimate.urls)))
    # Rows that ended since the price was shown would make it higher.
    if request.method == "POST" and shown.isdecimal() and len(estimate.urls) <= int(shown[:9]):
        _start(request, estimate)
        return redirect(batch)
    return render(request, "batches/check.html", {"batch": batch, "estimate": estimate})


def _start(request: Request, estimate: checks.Estimate) -> None:
    try:
        checks.start(request.user, estimate)
    except spending.OverLimit as error:
        messages.error(request, str(error))


def value(request: Request, run_id: int) -> HttpResponse:
    """One value's passage and reviews: a panel beside the table, or a page of its own."""
    run = get_object_or_404(Run, pk=run_id, status=Status.COMPLETED)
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
        "mark": reviews.marks_of(run).get(value.key, Mark()),
        "history": run.reviews.filter(key=value.key).select_related("by").reverse(),
        "pages": StoredPage.objects.filter(scope=run.scope, url__in=urls).defer("text"),
    }
    response = render(
        request, "parts/evidence.html" if request.htmx else "runs/value.html", context
    )
    return trigger_client_event(response, "refresh", {"target": "body"}) if is_saved else response


def stored_page(request: Request, page_id: int) -> HttpResponse:
    page = get_object_or_404(StoredPage.objects.exclude(fetched_at=None), pk=page_id)
    return render(
        request, "runs/stored_page.html", {"page": page, "html": report.render(page.text).html}
    )
