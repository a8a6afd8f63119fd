"""Fire recurring questions: each slot once, and never a backlog."""

from datetime import datetime, timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from runs.models import ACTIVE, Role, Run, Schedule, Status, User
from runs.services import lifecycle, notices, spending, submit

MAX_FAILURES = 3
# A slot that fires late is not followed at once by the next.
BREATHING_SPACE = timedelta(hours=1)


def plan(schedule: Schedule, after: datetime | None = None) -> None:
    """Save it with its next slot."""
    slot = schedule.rule.next_slot(after or timezone.now(), schedule.owner.zone)
    schedule.next_day, schedule.next_at = slot
    schedule.save()


def replan(owner: User) -> None:
    """After a change of time zone."""
    with lifecycle.exclusive():
        for schedule in Schedule.objects.filter(owner=owner):
            plan(schedule)


def resume(schedule: Schedule) -> None:
    schedule.paused_because, schedule.failures = "", 0
    plan(schedule)


def pause(schedule: Schedule, because: str, tell: bool = True) -> None:
    schedule.paused_because = because
    schedule.save()
    if tell:
        notices.post(schedule.owner, f"Paused: {schedule}", because, schedule.get_absolute_url())


def due() -> QuerySet[Schedule]:
    is_barred = Q(owner__is_active=False) | Q(owner__role=Role.VIEWER)
    return Schedule.objects.filter(Q(next_at__lte=timezone.now()) | is_barred, paused_because="")


def fire_next() -> bool:
    with lifecycle.exclusive():
        schedule = due().order_by("next_at").first()
        if schedule is None:
            return False
        if not schedule.owner.can_submit:
            pause(schedule, f"{schedule.owner} has been deactivated or made a viewer.")
            return True
        try:
            _fire(schedule)
        except spending.OverLimit as error:
            pause(schedule, f"It reached a spending limit. {error}")
        plan(schedule, timezone.now() + BREATHING_SPACE)
    return True


def history(schedule: Schedule) -> QuerySet[Run]:
    return Run.objects.filter(Q(schedule=schedule) | Q(pk=schedule.origin_id)).order_by("-id")


def count_outcome(schedule: Schedule, run: Run) -> None:
    if run.status != Status.CANCELLED:
        schedule.failures = 0 if run.status == Status.COMPLETED else schedule.failures + 1
        schedule.save()
    if schedule.failures >= MAX_FAILURES and not schedule.paused_because:
        pause(schedule, f"Its last {schedule.failures} runs ended without a result.")


def _fire(schedule: Schedule) -> None:
    if schedule.runs.filter(status__in=ACTIVE).exists():
        return  # The last one still waits, perhaps for Seltz to come back.
    origin, previous = schedule.origin, history(schedule).filter(status=Status.COMPLETED).first()
    ask = submit.Ask(origin.body.query, origin.body.output_schema, origin.effort, previous)
    key = submit.submission_key("slot", schedule.pk, schedule.next_day)
    submit.submit(schedule.owner, ask, key, schedule=schedule)
