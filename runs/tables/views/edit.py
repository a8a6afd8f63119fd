"""Free changes to a table, and stopping a batch. Each leads back to the view that it came from."""

from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from runs.core import guard, permissions
from runs.core.http import Request, page_of
from runs.core.ids import parse_id
from runs.core.refusal import Refused
from runs.models import Batch, Column, Question, Table
from runs.tables import batches, editing, progress, rebuild
from runs.tables.forms import InputForm, NameForm, RowBudgetForm
from runs.tables.view import View
from runs.tables.views.pages import find_cell, find_table


def _back(request: Request, table: Table) -> str:
    page, path = page_of(request), table.get_absolute_url()
    return page.partition("#")[0] if page.partition("?")[0].partition("#")[0] == path else path


def _column(request: Request, table_id: int) -> Column:
    key = parse_id(request.POST.get("column", ""))
    column = next((c for c in find_table(request, table_id).columns.all() if c.key == key), None)
    if column is None:
        raise Http404
    return column


def _typed(form: NameForm | InputForm) -> str:
    if not form.is_valid():
        raise Refused(" ".join(str(error) for errors in form.errors.values() for error in errors))
    return str(*form.cleaned_data.values())


@require_POST
def rename(request: Request, table_id: int) -> HttpResponse:
    def act() -> str:
        editing.rename(
            request.user, table := find_table(request, table_id), _typed(NameForm(request.POST))
        )
        return _back(request, table)

    return guard.press(request, act, lambda: {"name": f"“{find_table(request, table_id)}”"})


@require_POST
def change_column(request: Request, table_id: int, change: str) -> HttpResponse:
    def act() -> str:
        column = _column(request, table_id)
        if change == "rename":
            editing.rename_column(request.user, column, _typed(NameForm(request.POST)))
        elif change in ("left", "right"):
            editing.move_column(request.user, column, -1 if change == "left" else 1)
        else:
            editing.hide_column(request.user, column, change == "hide")
        return _back(request, column.table)

    return guard.press(request, act, lambda: {"column": f"“{_column(request, table_id)}”"})


def question(request: Request, table_id: int, question_id: int) -> HttpResponse:
    def find() -> Question:
        return permissions.find(table.questions.all(), question_id)

    def shown() -> guard.Shown:
        return {"budget for checking sources": f"${find().check_budget:,.2f}"}

    permissions.require_manager(request.user, table := find_table(request, table_id), "change")
    form = RowBudgetForm(request.POST or None, initial={"check_budget": find().check_budget})
    done = guard.submit(
        request,
        form,
        lambda: editing.set_check_budget(request.user, find(), form.cleaned_data["check_budget"]),
        shown,
    )
    context = {"table": table, "question": find(), "form": form, "shown": shown()}
    return done or render(request, "tables/edit_question.html", context)


@require_POST
def set_input(request: Request, table_id: int, row_id: int, key: int) -> HttpResponse:
    row, column = find_cell(table := find_table(request, table_id), row_id, key)
    if not column.is_input:
        raise Http404

    def act() -> str:
        editing.set_input(request.user, row, column, _typed(InputForm(request.POST)))
        rebuild.rebuild(table, only=row.pk)
        return f"{_back(request, table)}#cell-{row.pk}-{key}"

    return guard.press(request, act, lambda: {"cell": f"“{row.cells.get(column=column).text}”"})


@require_POST
def remove_rows(request: Request, table_id: int, is_removed: bool) -> HttpResponse:
    table = find_table(request, table_id)
    ids = [parse_id(given) or 0 for given in request.POST.getlist("row")]
    count = editing.remove_rows(request.user, table, table.rows.filter(pk__in=ids), is_removed)
    view = View.of(table, request.POST)
    if is_removed and count:
        return redirect(table.get_absolute_url() + view.query(removed=",".join(map(str, ids))))
    return redirect(table.get_absolute_url() + view.query(show=view.state.replace("removed", "")))


@require_POST
def refresh_selected(request: Request, table_id: int) -> HttpResponse:
    if not (rows := request.POST.getlist("row")):
        raise Refused("Select some rows first.")
    return redirect(reverse("refresh_table", args=[table_id], query={"row": rows}))


def _batch(request: Request, batch_id: int) -> Batch:
    return permissions.find(permissions.batches(request.user), batch_id)


def show_batch(request: Request, batch_id: int) -> HttpResponse:
    return redirect(
        reverse("table", args=[_batch(request, batch_id).table_id], query={"batch": batch_id})
    )


def to_table(request: Request, batch_id: int, route: str, **rest: str) -> HttpResponse:
    """For the addresses that a batch had in version 0.1."""
    return redirect(
        reverse(route, args=[_batch(request, batch_id).table_id, *rest.values()], query=request.GET)
    )


def stop(request: Request, batch_id: int) -> HttpResponse:
    batches.require_manager(request.user, batch := _batch(request, batch_id))
    if request.method == "POST":
        return redirect(
            batches.stop(request.user, batch, request.POST.get("under_way") == "cancel")
        )
    return render(
        request, "tables/stop.html", {"table": batch.table, "progress": progress.of(batch)}
    )


@require_POST
def resume(request: Request, batch_id: int) -> HttpResponse:
    batches.require_manager(request.user, batch := _batch(request, batch_id))
    return guard.press(
        request, lambda: batches.resume(request.user, batch), lambda: progress.resuming(batch)
    )
