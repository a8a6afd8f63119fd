import contextlib
from decimal import Decimal
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from runs.core import archive, guard, permissions
from runs.core.errors import error_page
from runs.core.http import Request
from runs.core.live import live_page
from runs.core.refusal import Refused
from runs.models import Batch, Run, Schedule, Status
from runs.models.schedule import Digest
from runs.notifications import inbox
from runs.schedules import alerts, compare, slots, work
from runs.schedules.changes.history import News
from runs.schedules.forms import DEFAULTS, ScheduleForm
from runs.schemas import check
from runs.schemas.response_format import SchemaError
from runs.tables import progress

RUNS_PER_PAGE = 15


def index(request: Request) -> HttpResponse:
    listed, has_archive = archive.listed(request, permissions.schedules(request.user))
    context = {"schedules": summaries(listed), "has_archive": has_archive}
    return render(request, "schedules/list.html", context)


def summaries(schedules: QuerySet[Schedule]) -> list[tuple[Schedule, Decimal]]:
    return [(schedule, work.usual_price(schedule)) for schedule in schedules.order_by("-id")]


def show(request: Request, schedule_id: int) -> HttpResponse:
    """It is live for as long as a run or refresh is under way."""
    schedule = _find(request, schedule_id)
    is_live = work.is_under_way(schedule) or schedule.batches.filter(to_announce=True).exists()
    watched = schedule.table or work.history(schedule).first()
    version = f"{is_live} {watched and watched.revision}"
    return live_page(
        request,
        "schedules/schedule.html",
        version,
        lambda: _context(request, schedule) | {"is_live": is_live},
    )


def _context(request: Request, schedule: Schedule) -> dict[str, Any]:
    past = schedule.batches.order_by("-id") if schedule.table else work.history(schedule)
    page = Paginator[Run | Batch](past, RUNS_PER_PAGE).get_page(request.GET.get("page"))
    watchable, is_under_way = alerts.watchable(schedule), work.is_under_way(schedule)
    price = usual_price = work.usual_price(schedule)
    if not is_under_way and permissions.can_manage(request.user, schedule):
        with contextlib.suppress(Refused):  # The button says why, if it is pressed.
            price = work.price(schedule, work.plan(schedule))
    context = {
        "schedule": schedule,
        "page": page,
        "history": [_of_run(item) if isinstance(item, Run) else _of_batch(item) for item in page],
        "shown": slots.shown(schedule),
        "usual_price": usual_price,
        "price_now": price,
        "is_under_way": is_under_way,
        "people": alerts.people(schedule),
        "watchable": watchable,
        "watched": [name for key, name in watchable.items() if key not in schedule.muted],
    }
    if schedule.paused_because == slots.AT_LIMIT:
        context["limit"] = (
            slots.limit_in_the_way(schedule, price) or "There is room again, so it can resume."
        )
    return context


def _of_run(run: Run) -> tuple[Run, News | None]:
    before = run.predecessor() if run.status == Status.COMPLETED else None
    return run, compare.news(before, run) if before else None


def _of_batch(batch: Batch) -> tuple[Batch, progress.Progress, Digest | None]:
    return batch, progress.of(batch), Digest.objects.filter(batch=batch).first()


def new(request: Request, run_id: int) -> HttpResponse:
    permissions.require_submitter(request.user)
    run = permissions.find_run(request.user, run_id)
    try:
        check.validated(run.body.output_schema)
    except SchemaError as error:
        raise PermissionDenied(f"Its schema would fail every time. {error}") from None
    if existing := slots.existing(run, request.user):
        messages.info(request, "This question has a schedule, so a second one was not made.")
        return redirect(existing)
    draft = Schedule(origin=run, owner=request.user, check_budget=run.check_budget, **DEFAULTS)
    return _create(request, draft, list(run.repeats.select_related("owner")))


def of_table(request: Request, table_id: int) -> HttpResponse:
    """Its schedule, or the form that makes one."""
    table = permissions.find(permissions.tables(request.user), table_id)
    if existing := slots.of_table(table):
        if request.method == "POST":
            messages.info(request, "This table has a schedule, so a second one was not made.")
        return redirect(existing)
    if request.method != "POST" and not permissions.can_manage(request.user, table):
        messages.info(
            request, f"This table has no schedule. {table.owner} or an admin can add one."
        )
        return redirect(table)
    permissions.require_manager(request.user, table, "schedule")
    return _create(request, Schedule(table=table, owner=request.user, **DEFAULTS), [])


def _create(request: Request, draft: Schedule, others: list[Schedule]) -> HttpResponse:
    form, price = ScheduleForm(request.POST or None, draft), work.usual_price(draft)
    shown = guard.price(price) | {"number of its schedules": str(len(others))}
    done = guard.submit(
        request, form, lambda: slots.create(draft, **form.cleaned_data), lambda: shown
    )
    return done or _form_page(request, draft, form, {"shown": shown, "others": others})


def _form_page(
    request: Request, schedule: Schedule, form: ScheduleForm, context: dict[str, Any]
) -> HttpResponse:
    quote, typed = work.quote(schedule), form.cleaned_data if form.is_bound else {}
    price = quote.total(typed.get("check_budget", schedule.check_budget))
    context |= {"schedule": schedule, "form": form, "quote": quote, "usual_price": price}
    return render(request, "schedules/edit.html", context)


def edit(request: Request, schedule_id: int) -> HttpResponse:
    schedule = _find(request, schedule_id)
    permissions.require_manager(request.user, schedule, "change")
    form = ScheduleForm(request.POST or None, schedule)
    is_zone_fixed = not slots.can_set_time_zone(request.user, schedule)
    context = {"shown": slots.shown(schedule), "is_zone_fixed": is_zone_fixed}
    done = guard.submit(
        request,
        form,
        lambda: slots.edit(request.user, schedule, **form.cleaned_data),
        lambda: slots.shown(_find(request, schedule_id)),
    )
    return done or _form_page(request, schedule, form, context)


@require_POST
def run_now(request: Request, schedule_id: int) -> HttpResponse:
    permissions.require_manager(request.user, schedule := _find(request, schedule_id), "run")
    plan = work.plan(schedule)
    start = work.starter(request.user, schedule, plan, None)
    return guard.press(
        request,
        lambda: work.run_now(request.user, _find(request, schedule_id), plan, start),
        lambda: guard.price(work.price(schedule, plan)),
    )


@require_POST
def pause(request: Request, schedule_id: int) -> HttpResponse:
    slots.pause(request.user, schedule := _find(request, schedule_id))
    return redirect(schedule)


@require_POST
def resume(request: Request, schedule_id: int) -> HttpResponse:
    return guard.press(
        request,
        lambda: slots.resume(request.user, _find(request, schedule_id)),
        lambda: slots.shown(_find(request, schedule_id)),
    )


def delete(request: Request, schedule_id: int) -> HttpResponse:
    def act() -> str:
        slots.delete(request.user, _find(request, schedule_id))
        messages.success(request, "The schedule is deleted. Its runs are kept.")
        return "schedule_list"

    if request.method == "POST":
        return guard.press(request, act)
    permissions.require_manager(request.user, schedule := _find(request, schedule_id), "delete")
    return render(request, "core/delete.html", {"work": schedule, "noun": "schedule"})


def comparison(request: Request, run_id: int, old_id: int | None = None) -> HttpResponse:
    new = permissions.find_run(request.user, run_id)
    if new.status != Status.COMPLETED:
        return error_page(404, "There is nothing to compare", "This run has no result so far.")
    if old_id is None:
        old = new.predecessor()
    else:
        old = permissions.find_run(request.user, old_id, status=Status.COMPLETED)
    if old is None:
        return error_page(404, "There is nothing to compare with", "Choose More › Run again first.")
    inbox.mark_read(request.user, path=request.path)
    context = {"old": old, "new": new, "comparison": compare.of(old, new)}
    return render(request, "schedules/compare.html", context)


def _find(request: Request, schedule_id: int) -> Schedule:
    return permissions.find(permissions.schedules(request.user), schedule_id)
