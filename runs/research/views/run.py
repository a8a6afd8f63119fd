from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from runs.core import cancel as cancelling
from runs.core import health, permissions
from runs.core.http import Request
from runs.core.live import live_page
from runs.evidence import checks, reviews
from runs.models import Revision, Run, Status
from runs.notifications import inbox
from runs.research import reading, status_text


def show(request: Request, run_id: int) -> HttpResponse:
    site_version = Revision.load().number  # Before the run, or a check that ends now is missed.
    run = permissions.find_run(request.user, run_id)
    if not request.htmx:
        inbox.mark_read(request.user, path=request.path)
    # Once it has ended, what changes is its checks and reviews, which are rare.
    version = run.revision if run.is_active else f"site {site_version}"
    return live_page(request, "research/run.html", version, lambda: _context(request, run))


def _context(request: Request, run: Run) -> dict[str, Any]:
    in_doubt = run.status == Status.QUEUED and hasattr(run, "attempt")
    context = {
        "run": run,
        "in_doubt": in_doubt,
        "words": status_text.describe(run, in_doubt, health.for_request(request).trouble),
        "steps": list(run.transitions.all()),
    }
    if run.status != Status.COMPLETED:
        return context
    result, check = reading.result_of(run), getattr(run, "source_check", None)
    return context | {
        "result": result,
        "predecessor": run.predecessor(),
        "rerun": run.reruns.filter(status=Status.COMPLETED).order_by("id").last(),
        "assessments": reviews.assessments_of(run),
        "stored": checks.stored_pages(run, result.cited_urls) if check or run.batch_id else {},
        "is_checked": check is not None,
        "checking": checks.progress(run.scope) if check and check.asked_at else None,
        "estimate": checks.Estimate(
            run.scope, [run.id], checks.unfetched(run.scope, result.cited_urls)
        ),
    }


@require_POST
def cancel(request: Request, run_id: int) -> HttpResponse:
    run = cancelling.cancel(permissions.find_run(request.user, run_id).id, request.user)
    if request.htmx:
        return trigger_client_event(HttpResponse(status=204), "refresh")
    return redirect(run)
