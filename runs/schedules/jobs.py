"""Fire each schedule's slot once, with no backlog, and tell its owner what changed."""

from datetime import timedelta

from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils import timezone

from runs.core import cancel, permissions, release, spending, submit
from runs.core.lock import write_lock
from runs.models import ACTIVE, Run, Schedule, Status
from runs.notifications import inbox
from runs.notifications.inbox import Message
from runs.research import jobs as single_runs
from runs.schedules import compare, slots
from runs.schedules.changes.values import Change

MAX_FAILURES = 3
MAX_CHANGES_NAMED = 8
# A slot that fires late is not followed at once by the next.
MIN_INTERVAL = timedelta(hours=1)


def due() -> QuerySet[Schedule]:
    must_pause = Q(owner__in=permissions.non_submitters())
    return Schedule.objects.filter(Q(next_at__lte=timezone.now()) | must_pause, paused_because="")


def fire_next() -> bool:
    with write_lock():
        schedule = due().order_by("next_at").first()
        if schedule is None:
            return False
        if not permissions.can_submit(schedule.owner):
            _pause(schedule, f"{schedule.owner} has been deactivated or made a viewer.")
            return True
        try:
            _fire(schedule)
        except spending.OverLimit:
            _pause(schedule, slots.AT_LIMIT)
        slots.plan(schedule, timezone.now() + MIN_INTERVAL)
    return True


def _fire(schedule: Schedule) -> None:
    cancel.cancel_all(
        release.held(schedule.runs.filter(attempt=None)), schedule.owner
    )  # Outdated now.
    if schedule.runs.filter(status__in=ACTIVE).exists():
        return  # The last one still waits, perhaps for Seltz to come back.
    origin = schedule.origin
    previous = slots.history(schedule).filter(status=Status.COMPLETED).first()
    asked = submit.RunRequest(
        origin.body.query, origin.body.output_schema, origin.effort, previous, origin.own_title
    )
    submit.submit(schedule.owner, asked, slots.slot_key(schedule), schedule=schedule)


def _pause(schedule: Schedule, because: str) -> None:
    schedule.paused_because = because
    schedule.save()
    inbox.post(schedule.owner, Message(f"Paused: {schedule}", because, schedule.get_absolute_url()))


def unannounced() -> QuerySet[Run]:
    return single_runs.unannounced().exclude(schedule=None)


def announce_next() -> bool:
    if run := next(iter(unannounced()[:1]), None):
        message = _message(run)  # Comparing can take a while, so not under the lock.
        with write_lock():
            if single_runs.announce(run, message):
                for schedule in Schedule.objects.filter(runs=run):
                    _count_outcome(schedule, run)
    return run is not None


def _count_outcome(schedule: Schedule, run: Run) -> None:
    if run.status != Status.CANCELLED:
        schedule.failures = 0 if run.status == Status.COMPLETED else schedule.failures + 1
        schedule.save()
    if schedule.failures >= MAX_FAILURES and not schedule.paused_because:
        _pause(schedule, f"Its last {schedule.failures} runs ended without a result.")


def _message(run: Run) -> Message | None:
    if run.schedule and run.status == Status.COMPLETED and (before := run.predecessor()):
        if changes := compare.news(before, run).changes:
            lines = [_describe(change) for change in changes[:MAX_CHANGES_NAMED]]
            lines += [f"And {more} more."] if (more := len(changes) - len(lines)) else []
            path = reverse("compare_with", args=[run.id, before.id])
            return Message(f"Changed: {run}", "\n".join(lines), path)
        if run.schedule.only_changes and (run.has_schema or run.body.output.structured):
            return None
    return single_runs.message_for(run)


def _describe(change: Change) -> str:
    old, new = (" ".join(v.text.split())[:100] if v else "" for v in (change.old, change.new))
    told = f"{old} → {new}" if change.kind == "changed" else f"{new or old} ({change.kind})"
    return f"{' '.join(change.label.split())[:150]}: {told}"
