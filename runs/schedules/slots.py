"""What people do with a schedule, and when it is next due."""

from datetime import datetime
from typing import Any

from django.db.models import Q, QuerySet
from django.utils import timezone

from runs.core import cancel, guard, permissions, spending, submit
from runs.core.lock import write_lock
from runs.models import Run, Schedule, Status, User
from runs.schedules.recurrence import Rule

AT_LIMIT = "It reached a spending limit."


def rule_of(schedule: Schedule) -> Rule:
    return Rule(schedule.every, schedule.weekday, schedule.day, schedule.at)


def history(schedule: Schedule) -> QuerySet[Run]:
    return Run.objects.filter(Q(schedule=schedule) | Q(pk=schedule.origin_id)).order_by("-id")


def existing(run: Run, user: User) -> Schedule | None:
    """The schedule that made this run, or the person's own of the very same question."""
    same = Schedule.objects.filter(
        owner=user, origin__fingerprint=run.fingerprint, origin__effort=run.effort
    )
    return run.schedule or same.filter(origin__body__schema=run.body.schema_id).first()


def shown(schedule: Schedule) -> guard.Shown:
    return {
        "timing": f"“{rule_of(schedule)}”",
        "choice of notifications": guard.version(schedule.only_changes),
        "price of a run": f"${spending.price(schedule.origin.effort):,.2f}",
    }


def limit_in_the_way(schedule: Schedule) -> str:
    """As the limits stand now, which may not be as they stood when it paused."""
    try:
        spending.require_room(schedule.owner, spending.price(schedule.origin.effort))
    except spending.OverLimit as error:
        return str(error)
    return ""


def slot_key(schedule: Schedule) -> str:
    return submit.submission_key("slot", schedule.pk, schedule.next_day)


def plan(schedule: Schedule, after: datetime | None = None) -> None:
    """Save it with its next slot, on a date that has not had its run."""
    schedule.next_at = after or timezone.now()
    while True:
        slot = rule_of(schedule).next_slot(schedule.next_at, schedule.owner.zone)
        schedule.next_day, schedule.next_at = slot
        if not Run.objects.filter(submission_key=slot_key(schedule)).exists():
            break
    schedule.save()


def set_time_zone(user: User, name: str) -> None:
    """A person's schedules all follow their clock."""
    with write_lock():
        if User.objects.filter(pk=user.pk).exclude(time_zone=name).update(time_zone=name):
            for schedule in Schedule.objects.filter(owner=user):
                plan(schedule)
    user.time_zone = name


def create(user: User, run: Run, time_zone: str, **rule: Any) -> Schedule:
    permissions.require_submitter(user)
    with write_lock():
        if earlier := existing(run, user):
            return earlier
        set_time_zone(user, time_zone)
        plan(schedule := Schedule(origin=run, owner=user, **rule))
    return schedule


def edit(user: User, schedule: Schedule, time_zone: str, **rule: Any) -> Schedule:
    permissions.require_manager(user, schedule, "change")
    with write_lock():
        set_time_zone(schedule.owner, time_zone)
        _update(schedule, **rule)
    return schedule


def pause(user: User, schedule: Schedule) -> None:
    permissions.require_manager(user, schedule, "pause")
    with write_lock():
        _update(schedule, paused_because=f"{user} paused it.")
        cancel.cancel_all(schedule.runs.filter(status=Status.QUEUED), user)


def resume(user: User, schedule: Schedule) -> Schedule:
    permissions.require_manager(user, schedule, "resume")
    _update(schedule, paused_because="", failures=0)
    return schedule


def delete(user: User, schedule: Schedule) -> None:
    permissions.require_manager(user, schedule, "delete")
    with write_lock():
        cancel.cancel_all(schedule.runs.filter(status=Status.QUEUED), user)
        schedule.delete()


def _update(schedule: Schedule, **values: Any) -> None:
    """Only these values: the worker may have changed the others since they were read."""
    with write_lock():
        if Schedule.objects.filter(pk=schedule.pk).update(**values):
            schedule.refresh_from_db()
            plan(schedule)
