"""What a schedule pays for: one run, or one refresh of its table."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from django.db.models import Q, QuerySet

from runs.core import cancel, permissions, release, spending, submit
from runs.core.lock import write_lock
from runs.core.refusal import Refused
from runs.evidence import budgets
from runs.models import ACTIVE, Answer, Batch, Run, Schedule, Slice, Status, User
from runs.tables import batches, checking, refresh
from runs.tables.plan import Plan


def history(schedule: Schedule) -> QuerySet[Run]:
    return Run.objects.filter(Q(schedule=schedule) | Q(pk=schedule.origin_id)).order_by("-id")


@dataclass(frozen=True, slots=True)
class Quote:
    """The parts of one firing's price."""

    runs: int
    research: Decimal
    own_checks: Decimal = Decimal(0)
    """The budgets of a table's questions, which count if the schedule has none."""

    def total(self, check_budget: Decimal) -> Decimal:
        return self.research + (self.runs * check_budget or self.own_checks)


def usual_price(schedule: Schedule) -> Decimal:
    return quote(schedule).total(schedule.check_budget)


def quote(schedule: Schedule) -> Quote:
    """For a table, of all its rows: a plan would leave out those that are under way just now."""
    if (table := schedule.table) is None:
        return Quote(1, spending.price(schedule.run.effort))
    keys = {column.question_key for column in table.columns.all() if not column.is_input}
    questions = [question for question in table.questions.all() if question.key in keys]
    rows = table.rows.filter(removed_at=None).count()
    return Quote(
        rows * len(questions),
        rows * sum((spending.price(question.effort) for question in questions), Decimal(0)),
        rows * sum((question.check_budget for question in questions), Decimal(0)),
    )


def plan(schedule: Schedule) -> Plan | None:
    """Slow for a large table, so call it before taking the write lock."""
    if schedule.table is None:
        return None
    made = refresh.plan(schedule.table)
    made.check_budget = schedule.check_budget
    made.cost()  # Fills its questions in, which is the slow part.
    return made


def price(schedule: Schedule, plan: Plan | None) -> Decimal:
    return plan.cost() if plan else usual_price(schedule)


def is_under_way(schedule: Schedule) -> bool:
    open_batches = schedule.batches.filter(to_announce=True)
    return (
        schedule.runs.filter(status__in=ACTIVE).exists()
        or Run.objects.filter(batch__in=open_batches, status__in=ACTIVE).exists()
        or Answer.objects.filter(batch__in=open_batches, is_waiting=True).exists()
        or Slice.objects.filter(batch__in=open_batches).exists()
    )


def slot_key(schedule: Schedule, day: date) -> str:
    return submit.submission_key("slot", schedule.pk, day)


def has_fired(schedule: Schedule, day: date) -> bool:
    if schedule.table_id:
        return bool(schedule.pk) and schedule.batches.filter(slot=day).exists()
    return Run.objects.filter(submission_key=slot_key(schedule, day)).exists()


def starter(
    user: User, schedule: Schedule, plan: Plan | None, slot: date | None
) -> Callable[[], Run | Batch]:
    """Does the slow part now, and returns what to call under the write lock."""
    if plan:
        return batches.starter(user, plan, schedule=schedule, slot=slot)
    spending.read_ahead(user, schedule.project)
    return lambda: _ask_again(user, schedule, slot)


def _ask_again(user: User, schedule: Schedule, slot: date | None) -> Run:
    origin, previous = schedule.run, history(schedule).filter(status=Status.COMPLETED).first()
    asked = submit.RunRequest(
        origin.body.query,
        origin.body.output_schema,
        origin.effort,
        previous,
        origin.own_title,
        check_budget=schedule.check_budget,
        project=schedule.current_project(),
    )
    key = slot_key(schedule, slot) if slot else None
    return submit.submit(user, asked, key, schedule=schedule)[0]


def run_now(
    user: User, schedule: Schedule, plan: Plan | None, start: Callable[[], Run | Batch]
) -> Run | Batch:
    """Besides its slots, and from the allowance of whoever asks."""
    permissions.require_manager(user, schedule, "run")
    with write_lock():
        if is_under_way(schedule):
            raise Refused("Nothing was spent: its last run has not ended. Wait for that one.")
        if plan and not plan.paid:
            raise Refused("Nothing was spent: the table has no row to ask about just now.")
        return start()


def lower_budgets(schedule: Schedule) -> None:
    """Inside `write_lock`: what is under way follows a budget that was lowered or unticked."""
    if schedule.table:
        checking.lower_budgets(schedule.table)
    else:
        budgets.lower(schedule.runs.all(), schedule.check_budget)


def stop_unsent(user: User, schedule: Schedule) -> None:
    cancel.cancel_all(schedule.runs.filter(status=Status.QUEUED), user)
    if is_under_way(schedule):
        for batch in schedule.batches.filter(to_announce=True):
            batches.stop(user, batch, cancel_under_way=False)


def drop_held(schedule: Schedule) -> None:
    """What is still held when the next slot comes is outdated."""
    held = release.held(Run.objects.filter(attempt=None))
    cancel.cancel_all(held.filter(schedule=schedule), schedule.owner)
    for batch in schedule.batches.filter(pk__in=held.values("batch")):
        batches.stop(schedule.owner, batch, cancel_under_way=False)
        cancel.cancel_all(batch.runs.filter(status=Status.QUEUED, attempt=None), schedule.owner)
