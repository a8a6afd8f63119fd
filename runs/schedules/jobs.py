"""Fire each schedule's slot once, with no backlog, and tell its people what changed."""

from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from runs.core import permissions, spending
from runs.core.lock import write_lock
from runs.core.refusal import Refused
from runs.models import Batch, Run, Schedule, Status
from runs.models.schedule import Digest
from runs.notifications import inbox
from runs.notifications.inbox import Message
from runs.research import jobs as single_runs
from runs.schedules import alerts, digests, slots, work
from runs.tables import batches, progress
from runs.tables import jobs as tables

MAX_FAILURES = 3
# A slot that fires late is not followed at once by the next.
MIN_INTERVAL = timedelta(hours=1)


def due() -> QuerySet[Schedule]:
    must_pause = Q(owner__in=permissions.non_submitters())
    return Schedule.objects.filter(Q(next_at__lte=timezone.now()) | must_pause, paused_because="")


def fire_next() -> bool:
    """One whose table is changing stays due, and does not hold up the others."""
    for schedule in due().order_by("next_at"):
        try:
            _fire(schedule)
        except Refused:
            continue
        return True
    return False


def _fire(schedule: Schedule) -> None:
    obstacle, start = _obstacle(schedule), None
    if not obstacle:
        work.drop_held(schedule)
        if schedule.table:
            schedule.table.refresh_from_db()
            batches.require_unchanged(schedule.table)
        try:
            if (plan := work.plan(schedule)) is None or plan.paid:
                start = work.starter(schedule.owner, schedule, plan, schedule.next_day)
        except Refused as refusal:
            obstacle = str(refusal)
    with write_lock():
        as_planned = due().filter(next_at=schedule.next_at, check_budget=schedule.check_budget)
        if not (current := as_planned.filter(pk=schedule.pk).first()):
            return  # Another worker came first, or it was changed meanwhile.
        if obstacle := obstacle or _obstacle(current):
            _pause(current, obstacle)
            return
        try:
            # The last one may still wait, perhaps for Seltz to come back.
            if start and not work.is_under_way(current):
                start()
        except spending.OverLimit:
            _pause(current, slots.AT_LIMIT)
        slots.plan(current, timezone.now() + MIN_INTERVAL)


def _obstacle(schedule: Schedule) -> str:
    if not permissions.can_submit(schedule.owner):
        return f"{schedule.owner} has been deactivated or made a viewer."
    if not permissions.can_read(schedule.owner, schedule.project):
        return f"{schedule.owner} is no longer a member of its project."
    if not permissions.can_manage(schedule.owner, schedule):
        return f"{schedule.owner} may no longer change its table."
    return ""


def _pause(schedule: Schedule, because: str) -> None:
    schedule.paused_because = because
    schedule.save()
    message = Message(f"Paused: {schedule}", because, schedule.get_absolute_url())
    alerts.tell(schedule, message, also=[schedule.owner])


def unannounced() -> QuerySet[Run]:
    return single_runs.unannounced().exclude(schedule=None)


def announce_next() -> bool:
    run = unannounced().select_related("schedule").order_by("id").first()
    if run is None or run.schedule is None:
        return False
    compared = alerts.about(run.schedule, run)  # It can take a while, so not under the lock.
    message, baselines = compared or (None, run.schedule.baselines)
    has_fields = run.has_schema or run.body.output.structured
    if not (message or (compared and has_fields and run.schedule.only_changes)):
        message = single_runs.message_for(run)
    with write_lock():
        if (schedule := Schedule.objects.filter(runs=run).first()) and single_runs.announce(
            run, None
        ):
            if message:
                alerts.tell(schedule, message)
            if run.owner and Run.objects.filter(pk=run.pk, is_end_seen=True).exists():
                inbox.mark_read(run.owner, path=run.get_absolute_url())
            if run.status != Status.CANCELLED:
                schedule.baselines = baselines
                _count_outcome(schedule, has_result=run.status == Status.COMPLETED)
    return True


def undigested() -> QuerySet[Batch]:
    return tables.ended().exclude(schedule=None)


def digest_next() -> bool:
    """A few rows at a time, read without the lock. After the last, the message."""
    batch = undigested().select_related("schedule__table").order_by("id").first()
    if batch is None or batch.schedule is None:
        return False
    digest = Digest.objects.filter(batch=batch).first() or Digest(batch=batch)
    began_at = digest.last_row
    # After its last rows. It has ended, so counting its runs needs no lock.
    counts = None if digests.read_on(digest, batch.schedule) else progress.of(batch)
    with write_lock():
        if counts is None:
            if not Digest.objects.filter(batch=batch, last_row__gt=began_at).exists():
                digest.save()
        elif (schedule := Schedule.objects.filter(batches=batch).first()) and tables.close(batch):
            if message := digests.message(digest, schedule, counts):
                alerts.tell(schedule, message)
            if counts.done or counts.failed:
                _count_outcome(schedule, has_result=bool(counts.done))
    return True


def _count_outcome(schedule: Schedule, has_result: bool) -> None:
    schedule.failures = 0 if has_result else schedule.failures + 1
    schedule.save()
    if schedule.failures >= MAX_FAILURES and not schedule.paused_because:
        what = "refreshes" if schedule.table_id else "runs"
        _pause(schedule, f"Its last {schedule.failures} {what} ended without a result.")
