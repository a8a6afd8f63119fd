from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from runs.models import Run, Status
from runs.services import compare, notices
from runs.views.access import Request
from runs.views.errors import explain


def show(request: Request, run_id: int, old_id: int | None = None) -> HttpResponse:
    completed, new = Run.objects.filter(status=Status.COMPLETED), get_object_or_404(Run, pk=run_id)
    if new.status != Status.COMPLETED:
        return explain(404, "There is nothing to compare", "This run has no result so far.")
    old = compare.predecessor(new) if old_id is None else get_object_or_404(completed, pk=old_id)
    if old is None:
        return explain(404, "There is nothing to compare with", "Use Run again on it first.")
    notices.mark_read(request.user, path=request.path)
    context = {"old": old, "new": new, "comparison": compare.of(old, new)}
    return render(request, "runs/compare.html", context)
