from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models.functions import Lower
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from runs.forms.saved_question import BlanksForm, SavedQuestionForm
from runs.models import SavedQuestion
from runs.services import submit
from runs.views import ask
from runs.views.access import Request, require_submitter

EDITED = ("name", "query", "output_schema", "effort")


def index(request: Request) -> HttpResponse:
    questions = SavedQuestion.objects.select_related("owner").order_by(Lower("name"))
    return render(request, "questions/list.html", {"questions": questions})


def use(request: Request, question_id: int) -> HttpResponse:
    saved = get_object_or_404(SavedQuestion, pk=question_id)
    form = BlanksForm(saved, request.POST or None)
    if form.is_valid():
        key = submit.submission_key(request.user.pk, form.cleaned_data["token"], form.ask())
        with ask.limit_shown_on(form):
            return redirect(submit.submit(request.user, form.ask(), key)[0])
    return render(request, "questions/use.html", {"saved": saved, "form": form})


def edit(request: Request, question_id: int | None = None) -> HttpResponse:
    require_submitter(request)
    if question_id is None:
        saved, initial = SavedQuestion(owner=request.user), ask.initial(request)
    else:
        saved = get_object_or_404(SavedQuestion, pk=question_id)
        initial = {name: getattr(saved, name) for name in EDITED}
    if not request.user.can_manage(saved.owner_id):
        raise PermissionDenied("Only the person who saved a question, or an admin, can change it.")
    if saved.pk and "delete" in request.POST:
        saved.delete()
        messages.success(request, f"“{saved}” is deleted. Its runs are kept.")
        return redirect("/questions/")
    form = SavedQuestionForm(request.POST or None, initial=initial)
    if form.is_valid():
        for name in EDITED:
            setattr(saved, name, form.cleaned_data[name])
        saved.save()
        return redirect(saved)
    return render(request, "questions/edit.html", {"saved": saved, "form": form})
