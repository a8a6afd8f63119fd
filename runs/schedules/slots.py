"""What people do with a schedule, and when it is next due."""

from datetime import datetime
from decimal import Decimal
from typing import Any

from django.utils import timezone

from runs.core import guard, permissions, spending
from runs.core.lock import write_lock
from runs.core.refusal import Refused
from runs.models import Run, Schedule, Table, User
from runs.research import efforts
from runs.schedules import work
from runs.schedules.recurrence import Rule

AT_LIMIT = "It reached a spending limit."


def rule_of(schedule: Schedule) -> Rule:
    return Rule(schedule.every, schedule.weekday, schedule.day, schedule.at)


def existing(run: Run, user: User) -> Schedule | None:
    """The schedule that made this run, or the person's own of the very same question."""
    same = Schedule.objects.filter(
        owner=user,
        project=run.project,
        origin__fingerprint=run.fingerprint,
        origin__effort__in=efforts.spellings(run.effort),
    )
    return run.schedule or same.filter(origin__body__schema=run.body.schema_id).first()


def of_table(table: Table) -> Schedule | None:
    return Schedule.objects.filter(table=table).first()


def shown(schedule: Schedule) -> guard.Shown:
    people = sorted(schedule.recipients.values_list("id", flat=True))
    choices = schedule.only_changes, schedule.muted, schedule.threshold, people
    what = "refresh" if schedule.table_id else "run"
    return {
        "timing": f"“{rule_of(schedule)}”",
        "choice of notifications": guard.version(*choices),
        f"price of a {what}": f"${work.usual_price(schedule):,.2f}",
    }


def limit_in_the_way(schedule: Schedule, price: Decimal) -> str:
    """As the limits stand now, which may not be as they stood when it paused."""
    try:
        spending.require_room(schedule.owner, price, schedule.project)
    except spending.OverLimit as error:
        return str(error)
    return ""


def plan(schedule: Schedule, after: datetime | None = None) -> None:
    """Save it with its next slot, on a date that has not had its run."""
    schedule.next_at = after or timezone.now()
    while True:
        slot = rule_of(schedule).next_slot(schedule.next_at, schedule.owner.zone)
        schedule.next_day, schedule.next_at = slot
        if not work.has_fired(schedule, schedule.next_day):
            break
    schedule.save()


def set_time_zone(user: User, name: str) -> None:
    """A person's schedules all follow their clock."""
    with write_lock():
        if User.objects.filter(pk=user.pk).exclude(time_zone=name).update(time_zone=name):
            for schedule in Schedule.objects.filter(owner=user):
                plan(schedule)
    user.time_zone = name


def can_set_time_zone(user: User, schedule: Schedule) -> bool:
    """It is the owner's own, so managing the table is not enough."""
    return user.is_admin or user.pk == schedule.owner_id


def create(draft: Schedule, time_zone: str, recipients: list[int], **rule: Any) -> Schedule:
    """`draft` has its owner, and its run or table."""
    user, table = draft.owner, draft.table
    permissions.require_submitter(user)
    permissions.require_manager(user, table or draft, "schedule")
    with write_lock():
        if earlier := of_table(table) if table else existing(draft.run, user):
            return earlier
        set_time_zone(user, time_zone)
        rule["project"] = draft.subject.current_project()
        plan(schedule := Schedule(origin=draft.origin, table=table, owner=user, **rule))
        schedule.recipients.set(recipients)
    return schedule


def edit(
    user: User, schedule: Schedule, time_zone: str, recipients: list[int], **rule: Any
) -> Schedule:
    permissions.require_manager(user, schedule, "change")
    with write_lock():
        if can_set_time_zone(user, schedule):
            set_time_zone(schedule.owner, time_zone)
        budget = schedule.check_budget
        _update(schedule, **rule)
        if schedule.check_budget != budget:
            work.lower_budgets(schedule)
        schedule.recipients.set(recipients)
    return schedule


def pause(user: User, schedule: Schedule) -> None:
    permissions.require_manager(user, schedule, "pause")
    halt(user, schedule, f"{user} paused it.")


def halt(user: User, schedule: Schedule, because: str) -> None:
    with write_lock():
        _update(schedule, paused_because=because)
        work.stop_unsent(user, schedule)


def resume(user: User, schedule: Schedule) -> Schedule:
    permissions.require_manager(user, schedule, "resume")
    if schedule.project and schedule.project.is_archived:
        raise Refused(f"The project “{schedule.project}” is archived. Restore that first.")
    _update(schedule, paused_because="", failures=0, is_archived=False)
    return schedule


def delete(user: User, schedule: Schedule) -> None:
    permissions.require_manager(user, schedule, "delete")
    with write_lock():
        work.stop_unsent(user, schedule)
        schedule.delete()


def _update(schedule: Schedule, **values: Any) -> None:
    """Only these values: the worker may have changed the others since they were read."""
    with write_lock():
        if Schedule.objects.filter(pk=schedule.pk).update(**values):
            schedule.refresh_from_db()
            plan(schedule)
