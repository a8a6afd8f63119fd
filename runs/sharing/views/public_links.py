from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from runs.core import guard, permissions
from runs.core.errors import error_page
from runs.core.http import Request
from runs.evidence import checks, current, reading, reviews
from runs.models import Run, ShareLink, Status, Table, Team
from runs.research import status_text
from runs.sharing import public_links, public_table
from runs.sharing.forms import ShareForm
from runs.sharing.table_lines import TableLines
from runs.tables.counts import STATES
from runs.tables.view import View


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


def manage_table(request: Request, table_id: int) -> HttpResponse:
    table, form = _find_table(request, table_id), ShareForm(request.POST or None)

    def view() -> View:
        return View.of(table, request.GET)

    def shown() -> guard.Shown:
        return {"choice of columns": guard.version(view().columns)}

    def create() -> str:
        public_links.create_for_view(view(), request.user, form.cleaned_data["days"])
        return request.get_full_path()

    if done := guard.submit(request, form, create, shown):
        return done
    links = list(table.share_links.select_related("created_by"))
    on_screen = view()
    context = {
        "table": table,
        "view": on_screen,
        "row_count": len(TableLines(on_screen).row_ids),
        "states": STATES,
        "shown": shown(),
        "form": form,
        "team": Team.load(),
        "public_links": links,
        "views": {
            link: public_links.view_of(link, table) for link in links if link.state == "open"
        },
    }
    return render(request, "sharing/share_table.html", context)


@require_POST
def revoke_of_table(request: Request, table_id: int, link_id: int) -> HttpResponse:
    table = _find_table(request, table_id)
    public_links.revoke(table.share_links.filter(pk=link_id))
    return redirect(
        reverse("share_table", args=[table_id], query=View.of(table, request.GET).params)
    )


def _find_table(request: Request, table_id: int) -> Table:
    table = permissions.find(permissions.tables(request.user), table_id)
    permissions.require_manager(request.user, table, "publish")
    return table


@login_not_required
@never_cache
def show(request: HttpRequest, token: str) -> HttpResponse:
    link = permissions.public_link(token)
    if link and link.run:
        response = _show_run(request, link, link.run)
    elif link and link.table:
        response = _show_table(request, public_links.view_of(link, link.table))
    else:
        text = "It has expired or was withdrawn. Ask the sender for a new one."
        response = error_page(404, "This link does not open", text, is_outsider=True)
    response["X-Robots-Tag"] = "noindex, nofollow, noarchive"
    response["Referrer-Policy"] = "no-referrer"
    return response


def _show_run(request: HttpRequest, link: ShareLink, run: Run) -> HttpResponse:
    assessments = reviews.assessments_of(run)
    result = current.result(reading.result_of(run), assessments, link.shows_corrections)
    context = {
        "run": run,
        "result": result,
        "wrong": current.wrong_claims(result.report.claims, assessments, link.shows_corrections),
        "titles": checks.titles(run),
        "caveat": status_text.caveat(run),
    }
    return render(request, "sharing/public.html", context)


def _show_table(request: HttpRequest, view: View) -> HttpResponse:
    return render(
        request, "sharing/public_table.html", public_table.page(view, request.GET.get("page"))
    )
