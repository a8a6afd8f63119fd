from contextlib import AbstractContextManager, nullcontext

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from runs.forms.schedule import DEFAULTS, ScheduleForm
from runs.models import Run, Schedule, Status
from runs.schemas import check
from runs.schemas.accept import SchemaError
from runs.services import compare, lifecycle, schedules
from runs.views.access import Request, require_submitter


def index(request: Request) -> HttpResponse:
    listed = Schedule.objects.select_related("origin", "owner").order_by("-id")
    return render(request, "schedules/list.html", {"schedules": listed})


def show(request: Request, schedule_id: int) -> HttpResponse:
    schedule = get_object_or_404(Schedule, pk=schedule_id)
    page = Paginator(schedules.history(schedule), 15).get_page(request.GET.get("page"))
    history = []
    for run in page:
        before = compare.predecessor(run) if run.status == Status.COMPLETED else None
        history.append((run, compare.field_changes(before, run) if before else None))
    context = {"schedule": schedule, "page": page, "history": history}
    return render(request, "schedules/schedule.html", context)


def create(request: Request, run_id: int) -> HttpResponse:
    require_submitter(request)
    run = get_object_or_404(Run, pk=run_id)
    try:
        check.approved(run.body.output_schema)
    except SchemaError as error:
        raise PermissionDenied(f"Its schema would fail every time. {error}") from None
    with _lock_to_save(request):
        if existing := run.repeats.filter(owner=request.user).first():
            return redirect(existing)
        return _edit(request, Schedule(origin=run, owner=request.user, **DEFAULTS))


def edit(request: Request, schedule_id: int) -> HttpResponse:
    with _lock_to_save(request):
        return _edit(request, _managed(request, schedule_id))


@require_POST
def act(request: Request, schedule_id: int) -> HttpResponse:
    with lifecycle.exclusive():
        schedule = _managed(request, schedule_id)
        match request.POST.get("do"):
            case "pause":
                schedules.pause(schedule, f"{request.user} paused it.", tell=False)
            case "resume":
                schedules.resume(schedule)
            case "delete":
                schedule.delete()
                messages.success(request, "It no longer repeats. Its runs are kept.")
                return redirect("/recurring/")
    return redirect(schedule)


def _lock_to_save(request: Request) -> AbstractContextManager[None]:
    return lifecycle.exclusive() if request.method == "POST" else nullcontext()


def _managed(request: Request, schedule_id: int) -> Schedule:
    schedule = get_object_or_404(Schedule, pk=schedule_id)
    if not request.user.can_manage(schedule.owner_id):
        raise PermissionDenied("Only its owner, or an admin, can change a recurring question.")
    return schedule


def _edit(request: Request, schedule: Schedule) -> HttpResponse:
    owner = schedule.owner
    form = ScheduleForm(
        request.POST or None, instance=schedule, initial={"time_zone": owner.zone.key}
    )
    if not form.is_valid():
        return render(request, "schedules/edit.html", {"schedule": schedule, "form": form})
    if owner.time_zone != form.cleaned_data["time_zone"]:
        owner.time_zone = form.cleaned_data["time_zone"]
        owner.save(update_fields=["time_zone"])
        schedules.replan(owner)
    schedules.plan(schedule)
    return redirect(schedule)
