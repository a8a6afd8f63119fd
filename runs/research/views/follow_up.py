from dataclasses import replace

from django.http import HttpResponse
from django.shortcuts import render

from runs.core import guard, permissions, spending
from runs.core.http import Request
from runs.models import Run, Status
from runs.research import threads
from runs.research.forms.follow_up import FollowUpForm


def ask(request: Request, run_id: int) -> HttpResponse:
    """The box under a report posts here. Its preview does too, and spends nothing."""
    permissions.require_submitter(request.user)
    run = permissions.find_run(request.user, run_id, status=Status.COMPLETED)
    form = FollowUpForm(request.POST) if request.method == "POST" else form_for(run)
    form.is_valid()
    typed = getattr(form, "cleaned_data", {})
    question, passage = typed.get("query", ""), typed.get("passage", "")
    query = threads.query_for(request.user, run, question or "…", passage, typed.get("claims", ()))

    def start() -> Run:
        asked = replace(form.run_request(), query=query)
        return threads.follow_up(request.user, run, asked, question, passage)

    if form.is_valid():
        spending.read_ahead(request.user, run.project)
    done = guard.submit(request, form, start, guard.price_list)
    template = "research/follow_up_query.html" if request.htmx else "research/follow_up.html"
    return done or render(request, template, {"run": run, "form": form, "query": query})


def form_for(run: Run) -> FollowUpForm:
    return FollowUpForm(initial={"effort": run.effort, "check_budget": run.check_budget})
