from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from runs.models import Attempt, Connection, Run, Status
from runs.results import result
from runs.services import cancel as cancelling
from runs.services import compare, notices
from runs.views import wording
from runs.views.access import Request
from runs.views.live import live_page


def show(request: Request, run_id: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=run_id)
    if not request.htmx:
        notices.mark_read(request.user, path=request.path)
    return live_page(request, "runs/run.html", run.revision, lambda: _context(run))


def _context(run: Run) -> dict[str, Any]:
    in_doubt = run.status == Status.QUEUED and Attempt.objects.filter(run=run).exists()
    return {
        "run": run,
        "in_doubt": in_doubt,
        "predecessor": compare.predecessor(run),
        "rerun": run.reruns.filter(status=Status.COMPLETED).order_by("id").last(),
        "words": wording.describe(run, in_doubt, Connection.load().trouble),
        "result": read_result(run) if run.status == Status.COMPLETED else None,
    }


def read_result(run: Run) -> result.Result:
    return result.read(run.body.output, run.body.output_schema)


@require_POST
def cancel(request: Request, run_id: int) -> HttpResponse:
    run = cancelling.cancel(get_object_or_404(Run, pk=run_id).id, request.user)
    if request.htmx:
        return trigger_client_event(HttpResponse(status=204), "refresh")
    return redirect(run)
