from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from runs.core import guard, permissions
from runs.core.http import Request
from runs.models import Run, Status, Table
from runs.review_requests import requests
from runs.review_requests.forms import AskForm, ReplyForm


def ask_of_run(request: Request, run_id: int) -> HttpResponse:
    return _ask(request, permissions.find_run(request.user, run_id, status=Status.COMPLETED))


def ask_of_table(request: Request, table_id: int) -> HttpResponse:
    return _ask(request, permissions.find(permissions.tables(request.user), table_id))


def _ask(request: Request, work: Run | Table) -> HttpResponse:
    permissions.require_submitter(request.user)
    colleagues = [person for person in requests.reviewers(work) if person != request.user]
    form = AskForm(request.POST if request.method == "POST" else None, colleagues)

    def ask() -> Run | Table:
        requests.ask(request.user, work, **form.cleaned_data)
        messages.success(request, f"Your request was sent to {form.cleaned_data['reviewer']}.")
        return work

    context = {"work": work, "form": form, "colleagues": colleagues}
    return guard.submit(request, form, ask) or render(request, "review_requests/ask.html", context)


def finish(request: Request, request_id: int) -> HttpResponse:
    """Posted from the work's page. It has a page of its own for a reply that was not sent."""
    asked = permissions.find(permissions.review_requests(request.user), request_id)
    requests.require_reviewer(request.user, asked)
    form = ReplyForm(request.POST if request.method == "POST" else None)

    def act() -> Run | Table:
        requests.finish(request.user, asked, **form.cleaned_data)
        return asked.work

    if done := guard.submit(request, form, act):
        return done
    context = {"asked": asked, "asked_by": asked.asked_by, "work": asked.work, "form": form}
    return render(request, "review_requests/finish.html", context)


@require_POST
def withdraw(request: Request, request_id: int) -> HttpResponse:
    asked = permissions.find(permissions.review_requests(request.user), request_id)
    requests.withdraw(request.user, asked)
    return redirect(asked.work)
