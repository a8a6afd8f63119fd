import contextlib
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from runs import exactjson
from runs.forms.ask import AskForm
from runs.models import Run
from runs.services import cancel, lifecycle, submit
from runs.views.access import Request, require_submitter
from runs.views.examples import EXAMPLES


def new(request: Request) -> HttpResponse:
    require_submitter(request)
    form = AskForm(request.POST) if request.method == "POST" else AskForm(initial=_initial(request))
    if form.is_valid():
        return redirect(_submit(request, form))
    context = {"form": form, "examples": EXAMPLES, "price": submit.price}
    return render(request, "runs/new.html", context)


def _submit(request: Request, form: AskForm) -> Run:
    ask, token = form.ask(), form.cleaned_data["token"]
    # An edited form is a new question, even under the same token.
    key = submit.submission_key(request.user.pk, token, ask.query, ask.output_schema, ask.effort)
    with lifecycle.exclusive():
        run, is_new = submit.submit(request.user, ask, key if token else None)
        if ask.previous:
            cancel.withdraw_if_unsent(ask.previous.id, request.user)
    if not is_new:
        messages.info(request, "That form was already sent. This is its run, started only once.")
    return run


def _initial(request: Request) -> dict[str, Any]:
    if (run_id := request.GET.get("from", "")).isdecimal():
        run = get_object_or_404(Run, pk=run_id[:19])
        schema = run.body.output_schema
        with contextlib.suppress(ValueError):
            schema = exactjson.dumps(exactjson.loads(schema), indent=2)
        return {
            "query": run.body.query,
            "output_schema": schema,
            "effort": run.effort,
            "previous": run.id,
        }
    examples = {str(number): example for number, example in enumerate(EXAMPLES, 1)}
    example = examples.get(request.GET.get("example", ""))
    return example._asdict() if example else {}
