from typing import Any

from django.contrib import messages
from django.forms import model_to_dict
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from runs.core import permissions
from runs.core.forms import limit_shown_on
from runs.core.http import Request
from runs.research import asking
from runs.research.examples import EXAMPLES
from runs.research.forms.ask import AskForm
from runs.research.forms.schema_editor import SchemaEditor


def new(request: Request) -> HttpResponse:
    permissions.require_submitter(request.user)
    posted = request.POST if request.method == "POST" else None
    form = AskForm(request.user, posted, initial=initial(request))
    if form.is_valid():
        with limit_shown_on(form):
            run, is_new = asking.ask(request.user, form.run_request(), form.key(request.user.pk))
            if not is_new:
                messages.info(
                    request, "That form was already sent. This is its run, started only once."
                )
            return redirect(run)
    return render(request, "research/new.html", {"form": form, "examples": EXAMPLES})


@require_POST
def edit_schema(request: Request) -> HttpResponse:
    permissions.require_submitter(request.user)
    editor = SchemaEditor.edited(request.POST)
    return render(request, "research/schema_update.html", {"editor": editor})


def initial(request: Request) -> dict[str, Any]:
    """What a form starts from: an earlier run, a saved question, an example, or nothing."""
    if run_id := request.GET.get("from"):
        run = permissions.find_run(request.user, run_id)
        return {
            "query": run.body.query,
            "output_schema": run.body.output_schema,
            "effort": run.effort,
            "previous": run.id,
        }
    if saved_id := request.GET.get("question"):
        return model_to_dict(permissions.find(permissions.saved_questions(request.user), saved_id))
    examples = {str(number): example for number, example in enumerate(EXAMPLES, 1)}
    example = examples.get(request.GET.get("example", ""))
    return example._asdict() if example else {}
