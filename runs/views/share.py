from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache

from runs.forms.share import ShareForm
from runs.models import Connection, Run, Team
from runs.services import reviews, share
from runs.views import wording
from runs.views.access import Request
from runs.views.errors import explain
from runs.views.run import read_result


def manage(request: Request, run_id: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=run_id)
    share.require_sharer(run, request.user)
    form = ShareForm(request.POST or None)
    if (link_id := request.POST.get("revoke", "")).isdecimal():
        share.revoke(run.share_links.filter(pk=link_id[:18]))
    elif form.is_valid():
        share.create(run, request.user, form.cleaned_data["days"])
    else:
        context = {"run": run, "form": form, "team": Team.load(), "marks": reviews.marks_of(run)}
        return render(request, "runs/share.html", context)
    return redirect(request.path)


@login_not_required
@never_cache
def public(request: HttpRequest, token: str) -> HttpResponse:
    if run := share.shared_run(token):
        context = {
            "run": run,
            "result": read_result(run),
            "caveat": wording.caveat(run),
            "seltz": Connection.load(),
        }
        response = render(request, "runs/public.html", context)
    else:
        text = "It has expired or was withdrawn. Ask the sender for a new one."
        response = explain(404, "This link does not open", text, is_outsider=True)
    response["X-Robots-Tag"] = "noindex, nofollow, noarchive"
    response["Referrer-Policy"] = "no-referrer"
    return response
