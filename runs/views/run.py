import functools
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from runs.models import Attempt, Connection, Revision, Run, Status, StoredPage
from runs.results import result
from runs.services import cancel as cancelling
from runs.services import checks, compare, notices, reviews
from runs.views import wording
from runs.views.access import Request
from runs.views.live import live_page


def show(request: Request, run_id: int) -> HttpResponse:
    site_version = Revision.load().number  # Before the run, or a check that ends now is missed.
    run = get_object_or_404(Run.objects.select_related("owner", "body", "source_check"), pk=run_id)
    if not request.htmx:
        notices.mark_read(request.user, path=request.path)
    # Once it has ended, what changes is its checks and reviews, which are rare.
    version = run.revision if run.is_active else f"site {site_version}"
    return live_page(request, "runs/run.html", version, lambda: _context(run))


def _context(run: Run) -> dict[str, Any]:
    in_doubt = run.status == Status.QUEUED and Attempt.objects.filter(run=run).exists()
    words = wording.describe(run, in_doubt, Connection.load().trouble if run.is_active else "")
    context = {"run": run, "in_doubt": in_doubt, "words": words}
    if run.status != Status.COMPLETED:
        return context
    read, check = read_result(run), getattr(run, "source_check", None)
    stored = {}
    if check or run.batch_id:
        pages = StoredPage.objects.filter(scope=run.scope, url__in=read.cited_urls, error="")
        stored = {page.url: page for page in pages.defer("text")}
    return context | {
        "result": read,
        "predecessor": compare.predecessor(run),
        "rerun": run.reruns.filter(status=Status.COMPLETED).order_by("id").last(),
        "marks": reviews.marks_of(run),
        "stored": stored,
        "is_checked": check is not None,
        "checking": checks.progress(run.scope) if check and check.asked_at else None,
        "estimate": checks.Estimate(
            run.scope, [run.id], [u for u in read.cited_urls if u not in stored]
        ),
    }


def read_result(run: Run) -> result.Result:
    return _read_result(run, run.seltz_id)


# A completed run never changes, and the one being read is asked for again at each review.
@functools.lru_cache(8)
def _read_result(run: Run, seltz_id: str) -> result.Result:
    return result.read(run.body.output, run.body.output_schema)


@require_POST
def cancel(request: Request, run_id: int) -> HttpResponse:
    run = cancelling.cancel(get_object_or_404(Run, pk=run_id).id, request.user)
    if request.htmx:
        return trigger_client_event(HttpResponse(status=204), "refresh")
    return redirect(run)
