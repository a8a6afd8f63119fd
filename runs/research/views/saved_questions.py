from typing import Any

from django.contrib import messages
from django.db.models.functions import Lower
from django.forms import model_to_dict
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from runs.core import permissions, submit
from runs.core.forms import limit_shown_on
from runs.core.http import Request
from runs.models import SavedQuestion
from runs.research import saved_questions
from runs.research.forms.saved_question import PlaceholdersForm, SavedQuestionForm
from runs.research.views import ask


def index(request: Request) -> HttpResponse:
    questions = list(permissions.saved_questions(request.user).order_by(Lower("name")))
    return render(request, "research/saved_question_list.html", {"questions": questions})


def use(request: Request, question_id: int) -> HttpResponse:
    saved = _find(request, question_id)
    form = PlaceholdersForm(saved, request.POST or None)
    if form.is_valid():
        asked = form.run_request()
        key = submit.submission_key(request.user.pk, form.cleaned_data["token"], asked)
        with limit_shown_on(form):
            return redirect(submit.submit(request.user, asked, key)[0])
    return render(request, "research/saved_question.html", {"saved": saved, "form": form})


def new(request: Request) -> HttpResponse:
    permissions.require_submitter(request.user)
    return _edit(request, SavedQuestion(owner=request.user), ask.initial(request))


def edit(request: Request, question_id: int) -> HttpResponse:
    saved = _find(request, question_id)
    permissions.require_manager(request.user, saved, "change")
    return _edit(request, saved, model_to_dict(saved))


@require_POST
def delete(request: Request, question_id: int) -> HttpResponse:
    saved_questions.delete(request.user, saved := _find(request, question_id))
    messages.success(request, f"“{saved}” is deleted. Its runs are kept.")
    return redirect("saved_question_list")


def _find(request: Request, question_id: int) -> SavedQuestion:
    return permissions.find(permissions.saved_questions(request.user), question_id)


def _edit(request: Request, saved: SavedQuestion, initial: dict[str, Any]) -> HttpResponse:
    form = SavedQuestionForm(request.POST or None, initial=initial)
    if form.is_valid():
        saved_questions.save(request.user, saved, form.cleaned_data["name"], form.run_request())
        return redirect(saved)
    return render(request, "research/saved_question_edit.html", {"saved": saved, "form": form})
