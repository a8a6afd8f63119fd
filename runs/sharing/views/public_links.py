from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from runs.core import guard, permissions
from runs.core.errors import error_page
from runs.core.http import Request
from runs.evidence import current, reviews
from runs.models import Run, Status, Team
from runs.research import reading, status_text
from runs.sharing import public_links
from runs.sharing.forms import ShareForm


def manage(request: Request, run_id: int) -> HttpResponse:
    run, form = _find(request, run_id), ShareForm(request.POST or None)

    def create() -> str:
        public_links.create(run, request.user, form.cleaned_data["days"])
        return request.path

    if done := guard.submit(request, form, create):
        return done
    context = {
        "run": run,
        "form": form,
        "team": Team.load(),
        "public_links": list(run.share_links.select_related("created_by")),
    }
    return render(request, "sharing/share.html", context)


@require_POST
def revoke(request: Request, run_id: int, link_id: int) -> HttpResponse:
    public_links.revoke(_find(request, run_id).share_links.filter(pk=link_id))
    return redirect("share_run", run_id)


def _find(request: Request, run_id: int) -> Run:
    run = permissions.find_run(request.user, run_id, status=Status.COMPLETED)
    permissions.require_manager(request.user, run, "publish")
    return run


@login_not_required
@never_cache
def show(request: HttpRequest, token: str) -> HttpResponse:
    if link := permissions.public_link(token):
        run = link.run
        assessments = reviews.assessments_of(run)
        result = current.result(reading.result_of(run), assessments, link.shows_corrections)
        context = {"run": run, "result": result, "caveat": status_text.caveat(run)}
        response = render(request, "sharing/public.html", context)
    else:
        text = "It has expired or was withdrawn. Ask the sender for a new one."
        response = error_page(404, "This link does not open", text, is_outsider=True)
    response["X-Robots-Tag"] = "noindex, nofollow, noarchive"
    response["Referrer-Policy"] = "no-referrer"
    return response
