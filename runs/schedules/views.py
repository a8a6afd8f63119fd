from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from runs.core import guard, permissions, spending
from runs.core.errors import error_page
from runs.core.http import Request
from runs.models import Schedule, Status
from runs.notifications import inbox
from runs.schedules import compare, slots
from runs.schedules.forms import DEFAULTS, ScheduleForm
from runs.schemas import check
from runs.schemas.response_format import SchemaError

RUNS_PER_PAGE = 15


def index(request: Request) -> HttpResponse:
    schedules = list(permissions.schedules(request.user).order_by("-id"))
    return render(request, "schedules/list.html", {"schedules": schedules})


def show(request: Request, schedule_id: int) -> HttpResponse:
    schedule = _find(request, schedule_id)
    page = Paginator(slots.history(schedule), RUNS_PER_PAGE).get_page(request.GET.get("page"))
    history = []
    for run in page:
        before = run.predecessor() if run.status == Status.COMPLETED else None
        history.append((run, compare.news(before, run) if before else None))
    context = {"schedule": schedule, "page": page, "history": history}
    context["shown"] = slots.shown(schedule)
    if schedule.paused_because == slots.AT_LIMIT:
        context["limit"] = (
            slots.limit_in_the_way(schedule) or "There is room again, so it can resume."
        )
    return render(request, "schedules/schedule.html", context)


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
    schedule = Schedule(origin=run, owner=request.user, **DEFAULTS)
    form, shown = (
        ScheduleForm(request.POST or None, schedule),
        guard.price(spending.price(run.effort))
        | {"number of its schedules": str(run.repeats.count())},
    )
    done = guard.submit(
        request, form, lambda: slots.create(request.user, run, **form.cleaned_data), lambda: shown
    )
    others = list(run.repeats.select_related("owner"))
    context = {"schedule": schedule, "form": form, "shown": shown, "others": others}
    return done or render(request, "schedules/edit.html", context)


def edit(request: Request, schedule_id: int) -> HttpResponse:
    schedule = _find(request, schedule_id)
    permissions.require_manager(request.user, schedule, "change")
    form = ScheduleForm(request.POST or None, schedule)
    context = {"schedule": schedule, "form": form, "shown": slots.shown(schedule)}
    done = guard.submit(
        request,
        form,
        lambda: slots.edit(request.user, schedule, **form.cleaned_data),
        lambda: slots.shown(_find(request, schedule_id)),
    )
    return done or render(request, "schedules/edit.html", context)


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
        return error_page(404, "There is nothing to compare with", "Use Run again on it first.")
    inbox.mark_read(request.user, path=request.path)
    context = {"old": old, "new": new, "comparison": compare.of(old, new)}
    return render(request, "schedules/compare.html", context)


def _find(request: Request, schedule_id: int) -> Schedule:
    return permissions.find(permissions.schedules(request.user), schedule_id)
