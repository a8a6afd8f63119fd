from typing import Any

from django.forms import model_to_dict
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from runs.core import guard, permissions, spending
from runs.core.http import Request
from runs.core.ids import parse_id
from runs.research import asking
from runs.research.examples import EXAMPLES
from runs.research.forms.ask import AskForm
from runs.research.forms.schema_editor import SchemaEditor


def new(request: Request) -> HttpResponse:
    permissions.require_submitter(request.user)
    earlier = request.POST.get("previous") or request.GET.get("from")
    repeated = permissions.find_run(request.user, earlier) if earlier else None
    if repeated and repeated.batch_id:
        return redirect("run_row_again", earlier)
    posted = request.POST if request.method == "POST" else None
    form = AskForm(request.user, posted, initial=initial(request))
    form.offering_projects(request.user, repeated.project_id if repeated else None)

    def shown() -> guard.Shown:
        seen = guard.price_list()
        if earlier := parse_id(str(form["previous"].value())):
            is_unsent = permissions.can_replace(
                request.user, permissions.find_run(request.user, earlier)
            )
            seen["earlier run"] = "waiting to be sent" if is_unsent else "sent"
        return seen

    if form.is_valid():
        spending.read_ahead(request.user, form.cleaned_data.get("project"))
    done = guard.submit(request, form, lambda: asking.ask(request.user, form.run_request()), shown)
    context = {"form": form, "shown": shown(), "examples": EXAMPLES}
    return done or render(request, "research/new.html", context)


@require_POST
def edit_schema(request: Request) -> HttpResponse:
    permissions.require_submitter(request.user)
    editor = SchemaEditor.edited(request.POST)
    return render(request, "research/schema_update.html", {"editor": editor})


def initial(request: Request) -> dict[str, Any]:
    """What a form starts from: an earlier run, a saved question, an example, or nothing."""
    if project_id := request.GET.get("project"):
        return {"project": permissions.find(permissions.projects(request.user), project_id).pk}
    if run_id := request.GET.get("from"):
        run = permissions.find_run(request.user, run_id)
        return {
            "query": run.body.query,
            "output_schema": run.body.output_schema,
            "effort": run.effort,
            "check_budget": run.check_budget,
            "previous": run.id,
            "project": run.project_id,
        }
    if saved_id := request.GET.get("question"):
        saved = permissions.find(permissions.saved_questions(request.user), saved_id)
        return model_to_dict(saved, exclude=[] if saved.project_id else ["project"])
    examples = {str(number): example for number, example in enumerate(EXAMPLES, 1)}
    example = examples.get(request.GET.get("example", ""))
    return example._asdict() if example else {}
