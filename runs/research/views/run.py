from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from runs.core import cancel as cancelling
from runs.core import guard, health, permissions, spending
from runs.core import release as releasing
from runs.core.http import Request
from runs.core.live import live_page
from runs.evidence import checks
from runs.models import Run, Status
from runs.notifications import inbox
from runs.research import asking, drawing, status_text, threads
from runs.research.forms.ask import TitleForm
from runs.research.views import follow_up
from runs.review_requests import requests


def show(request: Request, run_id: int) -> HttpResponse:
    run = permissions.find_run(request.user, run_id)
    version = f"{run.revision} {threads.version(run)} {checks.version(run)}"
    return live_page(request, "research/run.html", version, lambda: _context(request, run))


def _context(request: Request, run: Run) -> dict[str, Any]:
    inbox.mark_seen(request.user, run)
    in_doubt = run.status == Status.QUEUED and hasattr(run, "attempt")
    context = {
        "run": run,
        "in_doubt": in_doubt,
        "words": status_text.describe(run, in_doubt, health.for_request(request).trouble),
        "steps": list(run.transitions.all()),
        "cancelled_by": run.cancelled_by,
        "can_replace": permissions.can_replace(request.user, run),
        "can_settle": permissions.can_settle(request.user),
        "waits_for": None if in_doubt else releasing.identical_in_doubt(request.user, run),
        "needs_an_admin": releasing.needs_an_admin(run),
        "repeats_visible": run.previous and run.may_refer_to(run.previous),
        "thread": threads.of(request.user, run),
    }
    if run.status != Status.COMPLETED:
        return context
    result, check = drawing.of(run), getattr(run, "source_check", None)
    reruns = permissions.runs(request.user).filter(previous=run, status=Status.COMPLETED)
    rerun = reruns.order_by("id").last()
    stored = checks.stored_pages(run, result.cited_urls) if check or run.batch_id else {}
    return context | {
        "result": result,
        "predecessor": run.predecessor(),
        "rerun": rerun if rerun and rerun.may_refer_to(run) else None,
        "follow_up_form": follow_up.form_for(run),
        "stored": stored,
        "checks_cost": spending.total(run.pages.all()) if check else 0,
        "review_requests": requests.for_page(request.user, run),
        "is_checked": check is not None,
        "estimate": checks.estimate_for(run, result.cited_urls),
        "checking": checks.progress(stored) if check and check.asked_at else None,
    }


@require_POST
def cancel(request: Request, run_id: int) -> HttpResponse:
    run = cancelling.cancel(permissions.find_run(request.user, run_id).id, request.user)
    if request.htmx:
        return trigger_client_event(HttpResponse(status=204), "refresh")
    return redirect(run)


@require_POST
def release(request: Request, run_id: int) -> HttpResponse:
    run = permissions.find_run(request.user, run_id)
    permissions.require_manager(request.user, run, "release")
    releasing.release(permissions.runs(request.user).filter(pk=run_id), request.user)
    return redirect(run)


@require_POST
def settle(request: Request, run_id: int, send_again: bool) -> HttpResponse:
    run = permissions.find_run(request.user, run_id)
    releasing.settle(run.id, request.user, send_again)
    return redirect(run)


def title(request: Request, run_id: int) -> HttpResponse:
    def shown() -> guard.Shown:
        return {"title": f"“{permissions.find_run(request.user, run_id).title}”"}

    run = permissions.find_run(request.user, run_id)
    permissions.require_manager(request.user, run, "rename")
    form = TitleForm(request.POST or None, initial={"title": run.own_title})
    done = guard.submit(
        request, form, lambda: asking.set_title(request.user, run_id, **form.cleaned_data), shown
    )
    return done or render(
        request, "research/title.html", {"run": run, "form": form, "shown": shown()}
    )
