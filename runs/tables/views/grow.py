"""Each paid action on a table shows its questions and price, and starts only what it showed."""

import json
from collections.abc import Callable
from typing import Any

from django.forms import Form
from django.http import HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect, render
from django.urls import reverse

from runs.core import archive, guard, permissions, project_choice, spending
from runs.core.http import Request
from runs.core.ids import parse_id
from runs.core.refusal import Refused
from runs.models import BatchKind, Run, Status, Table
from runs.research.views import ask
from runs.tables import actions, batches, checking, lists, refresh
from runs.tables.examples import EXAMPLE
from runs.tables.files.limits import TableError
from runs.tables.files.reader import MissingHeader
from runs.tables.forms import (
    FromRunForm,
    NewTableForm,
    RefreshForm,
    RowQuestionForm,
    RowsForm,
    SearchForm,
)
from runs.tables.plan import Plan
from runs.tables.view import View
from runs.tables.views.pages import find_table


def new(request: Request) -> HttpResponse:
    permissions.require_submitter(request.user)
    initial = EXAMPLE if "example" in request.GET else ask.initial(request)
    form = NewTableForm(request.POST or None, request.FILES or None, initial=dict(initial))
    form.offering_projects(request.user)

    def make() -> Plan:
        return actions.new_table(
            request.user, form.cleaned_data["name"], form.rows_file(), form.run_request()
        )

    response = _preview(request, "tables/new.html", form, make, {})
    if isinstance(response, HttpResponseRedirect) and form.is_valid():
        project_choice.remember(request.user, form.cleaned_data["project"])
    return response


def from_run(request: Request, run_id: int) -> HttpResponse:
    permissions.require_submitter(request.user)
    run = permissions.find_run(request.user, run_id, status=Status.COMPLETED)
    bare = lists.new_table(request.user, run, "", None)
    initial = {"name": run.title, "query": f"Research {{{bare.columns[0].name}}}."}
    form = FromRunForm(request.POST or None, initial=initial | _saved(request))

    def make() -> Plan:
        return lists.new_table(request.user, run, form.cleaned_data["name"], form.run_request())

    context = {
        "run": run,
        "columns": bare.columns,
        "count": len(bare.items),
        "made": list(run.tables.all()),
    }
    return _preview(request, "tables/question.html", form, make, context | _choices(request, run))


def add_question(request: Request, table_id: int) -> HttpResponse:
    table = _managed(request, table_id)
    columns = list(table.columns.all())
    initial = {"query": f"Research {{{columns[0].name}}}."}
    form = RowQuestionForm(request.POST or None, initial=initial | _saved(request))
    context = {"table": table, "columns": columns} | _choices(request, table)
    return _preview(
        request,
        "tables/question.html",
        form,
        lambda: actions.new_question(table, form.run_request()),
        context,
    )


def add_rows(request: Request, table_id: int) -> HttpResponse:
    table, form = _managed(request, table_id), RowsForm(request.POST or None, request.FILES or None)
    context = {
        "table": table,
        "inputs": [column for column in table.columns.all() if column.is_input],
    }
    return _preview(
        request,
        "tables/rows.html",
        form,
        lambda: actions.new_rows(table, form.rows_file()),
        context,
    )


def ask_again(request: Request, table_id: int) -> HttpResponse:
    """The address says what to ask, so that any link can lead to a preview."""
    view = View.of(table := _managed(request, table_id), request.GET)
    choices = request.POST if "cells" in request.POST else request.GET
    form, rows, keys = RefreshForm(choices), view.rows(), choices.getlist("column")
    if row_ids := request.GET.getlist("row"):
        rows = rows.filter(pk__in=[parse_id(given) or 0 for given in row_ids])
    rest = request.GET.get("rest")
    rest_of = permissions.find(table.batches.all(), rest) if rest else None
    columns = [column for column in view.all_columns if str(column.key) in keys]
    columns = columns or (view.all_columns if rest_of else view.columns)

    def make() -> Plan:
        return refresh.plan(table, rows, columns, form.cleaned_data["cells"], rest_of)

    context = {"table": table, "view": view, "chosen": columns, "row_ids": row_ids}
    return _preview(request, "tables/refresh.html", form, make, context | {"rest_of": rest_of})


def run_again(request: Request, run_id: int) -> HttpResponse:
    """A row's run is asked again through its table, so that the answer fills that row."""
    run = permissions.find_run(request.user, run_id, batch__isnull=False)
    answers = list(run.answers.filter(record__isnull=True).select_related("row"))
    if not answers:
        return redirect(
            "find_more",
            permissions.find(permissions.batches(request.user), run.batch_id or 0).table_id,
        )
    table = answers[0].row.table
    column = table.columns.filter(question_key=answers[0].question_key, is_name=False).first()
    query = {
        "row": [answer.row_id for answer in answers[:200]],
        "column": column.key if column else "",
    }
    return redirect(reverse("refresh_table", args=[table.pk], query=query))


def find_more(request: Request, table_id: int) -> HttpResponse:
    table, form = _managed(request, table_id), SearchForm(request.POST or None)
    asked = lists.search(table, form.cleaned_data["count"] if form.is_valid() else 5)
    shown = guard.price(spending.price(asked.effort)) | {"table": guard.version(table.version)}
    if form.is_valid():
        spending.read_ahead(request.user, table.project)
    done = guard.submit(
        request, form, lambda: batches.search(request.user, table, asked), lambda: shown
    )
    context = {"table": table, "form": form, "asked": asked, "shown": shown}
    return done or render(request, "tables/more.html", context)


def add_found(request: Request, table_id: int, run_id: int) -> HttpResponse:
    table = _managed(request, table_id)
    run = permissions.find_run(
        request.user, run_id, batch__table=table, batch__kind=BatchKind.SEARCH
    )
    offered = lists.found_rows(table, run)
    chosen = {parse_id(given) for given in request.POST.getlist("record")} if request.POST else None
    context = {"table": table, "run": run, "offered": offered, "chosen": chosen}
    return _preview(
        request,
        "tables/found.html",
        Form({}),
        lambda: lists.found_rows(table, run, chosen),
        context,
    )


def check(request: Request, table_id: int) -> HttpResponse:
    permissions.require_submitter(request.user)
    estimate = checking.estimate(table := find_table(request, table_id))
    shown = guard.highest_price(estimate.cost)
    if request.method == "POST":
        spending.read_ahead(request.user, table.project)
        return guard.press(
            request, lambda: checking.start(request.user, table, estimate).table, lambda: shown
        )
    return render(
        request, "tables/check.html", {"table": table, "estimate": estimate, "shown": shown}
    )


def _managed(request: Request, table_id: int) -> Table:
    permissions.require_manager(request.user, table := find_table(request, table_id), "change")
    return table


def _saved(request: Request) -> dict[str, Any]:
    return {name: value for name, value in ask.initial(request).items() if name != "name"}


def _choices(request: Request, work: Run | Table) -> dict[str, Any]:
    offered = permissions.saved_questions(request.user).exclude(archive.IS_ARCHIVED)
    return {"saved_questions": list(filter(work.may_refer_to, offered.order_by("name")))}


def _preview(
    request: Request, template: str, form: Form, make: Callable[[], Plan], context: dict[str, Any]
) -> HttpResponse:
    start = "seen" in request.POST and request.POST.get("start")  # Only what was previewed.
    if start and (earlier := guard.earlier(request)):
        return earlier
    try:
        if form.is_valid():
            plan = make()
            context |= {"plan": plan, "shown": plan.shown}
            if start and (plan.has_work or request.POST["seen"] != json.dumps(plan.shown)):
                act = batches.starter(request.user, plan, start == "trial")
                return guard.press(request, act, lambda: plan.shown)
            spending.require_room(request.user, plan.cost(), plan.table.project)
    except MissingHeader as error:
        context |= {"refusal": str(error), "missing_header": error.header}
    except (Refused, TableError) as error:
        context |= {"refusal": str(error), "is_over_limit": isinstance(error, spending.OverLimit)}
    return render(request, template, context | {"form": form})
