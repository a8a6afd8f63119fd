from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib import messages
from django.forms import Form, model_to_dict
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from runs.forms.ask import AskForm
from runs.forms.schema_editor import SchemaEditor
from runs.models import Run, SavedQuestion
from runs.services import cancel, lifecycle, spending, submit
from runs.views.access import Request, require_submitter
from runs.views.examples import EXAMPLES


def new(request: Request) -> HttpResponse:
    require_submitter(request)
    form = AskForm(request.POST) if request.method == "POST" else AskForm(initial=initial(request))
    if form.is_valid():
        with limit_shown_on(form):
            return redirect(_submit(request, form))
    return render(request, "runs/new.html", {"form": form, "examples": EXAMPLES})


@require_POST
def edit_schema(request: Request) -> HttpResponse:
    require_submitter(request)
    return render(request, "runs/schema_update.html", {"editor": SchemaEditor.edited(request.POST)})


@contextmanager
def limit_shown_on(form: Form) -> Iterator[None]:
    try:
        yield
    except spending.OverLimit as error:
        form.add_error(None, str(error))


def initial(request: Request) -> dict[str, Any]:
    """What a form starts from: an earlier run, a saved question, an example, or nothing."""
    if (run_id := request.GET.get("from", "")).isdecimal():
        run = get_object_or_404(Run, pk=run_id[:19])
        return {
            "query": run.body.query,
            "output_schema": run.body.output_schema,
            "effort": run.effort,
            "previous": run.id,
        }
    if (saved_id := request.GET.get("question", "")).isdecimal():
        return model_to_dict(get_object_or_404(SavedQuestion, pk=saved_id[:19]))
    examples = {str(number): example for number, example in enumerate(EXAMPLES, 1)}
    example = examples.get(request.GET.get("example", ""))
    return example._asdict() if example else {}


def _submit(request: Request, form: AskForm) -> Run:
    ask = form.ask()
    with lifecycle.exclusive():
        if ask.previous:
            cancel.withdraw_if_unsent(ask.previous.id, request.user)
        run, is_new = submit.submit(request.user, ask, form.key(request.user.pk))
    if not is_new:
        messages.info(request, "That form was already sent. This is its run, started only once.")
    return run
