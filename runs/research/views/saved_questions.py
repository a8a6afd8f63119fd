from typing import Any

from django.contrib import messages
from django.db.models.functions import Lower
from django.forms import model_to_dict
from django.http import HttpResponse
from django.shortcuts import render

from runs.core import archive, guard, permissions, spending
from runs.core.http import Request
from runs.models import SavedQuestion
from runs.research import asking, saved_questions
from runs.research.forms.saved_question import PlaceholdersForm, SavedQuestionForm
from runs.research.views import ask


def index(request: Request) -> HttpResponse:
    listed, has_archive = archive.listed(request, permissions.saved_questions(request.user))
    context = {"questions": list(listed.order_by(Lower("name"))), "has_archive": has_archive}
    return render(request, "research/saved_question_list.html", context)


def use(request: Request, question_id: int) -> HttpResponse:
    saved = _find(request, question_id)
    form = PlaceholdersForm(saved, request.POST or None)
    form.offering_projects(request.user, saved.project_id)
    if form.is_valid():
        spending.read_ahead(request.user, form.cleaned_data["project"])
    done = guard.submit(
        request,
        form,
        lambda: asking.ask(request.user, form.run_request()),
        lambda: _shown(request, question_id),
    )
    context = {"saved": saved, "form": form, "shown": saved_questions.shown(saved)}
    return done or render(request, "research/saved_question.html", context)


def new(request: Request) -> HttpResponse:
    permissions.require_submitter(request.user)
    return _edit(request, SavedQuestion(owner=request.user), ask.initial(request))


def edit(request: Request, question_id: int) -> HttpResponse:
    saved = _find(request, question_id)
    permissions.require_manager(request.user, saved, "change")
    return _edit(request, saved, model_to_dict(saved))


def delete(request: Request, question_id: int) -> HttpResponse:
    def act() -> str:
        saved_questions.delete(request.user, saved := _find(request, question_id))
        messages.success(request, f"“{saved}” is deleted. Its runs are kept.")
        return "saved_question_list"

    if request.method == "POST":
        return guard.press(request, act, lambda: _shown(request, question_id))
    permissions.require_manager(request.user, saved := _find(request, question_id), "delete")
    context = {"work": saved, "noun": "saved question", "shown": saved_questions.shown(saved)}
    return render(request, "core/delete.html", context)


def _find(request: Request, question_id: int) -> SavedQuestion:
    return permissions.find(permissions.saved_questions(request.user), question_id)


def _shown(request: Request, question_id: int | None) -> guard.Shown:
    return saved_questions.shown(_find(request, question_id)) if question_id else {}


def _edit(request: Request, saved: SavedQuestion, initial: dict[str, Any]) -> HttpResponse:
    form = SavedQuestionForm(request.POST or None, initial={"project": None} | initial)
    form.offering_projects(request.user, saved.project_id)
    done = guard.submit(
        request,
        form,
        lambda: saved_questions.save(
            request.user, saved, form.cleaned_data["name"], form.run_request()
        ),
        lambda: _shown(request, saved.pk),
    )
    context = {
        "saved": saved,
        "form": form,
        "shown": saved_questions.shown(saved) if saved.pk else {},
    }
    return done or render(request, "research/saved_question_edit.html", context)
