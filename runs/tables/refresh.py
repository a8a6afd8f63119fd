"""Which questions to put again to the rows that a table has. Never one that is under way."""

from collections import defaultdict
from datetime import timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from runs.models import ACTIVE, Answer, Batch, BatchKind, Cell, Column, Question, Row, Status, Table
from runs.tables.plan import Item, Plan

ALL = None
# Cells, as each choice picks them.
MISSING = Q(answered_at=None) | Q(states__contains="stale") | Q(states__contains="failed")
EMPTY = Q(is_empty=True)

Pairs = set[tuple[int, int | None]]
"""Of a row's id and a question's key."""


def older_than(days: int) -> Q:
    return Q(answered_at__lt=timezone.now() - timedelta(days=days))


def plan(
    table: Table,
    rows: QuerySet[Row] | None = None,
    columns: list[Column] | None = None,
    cells: Q | None = ALL,
    rest_of: Batch | None = None,
) -> Plan:
    """A column brings the other columns of its question along: they come from one run."""
    is_refresh = rest_of.kind == BatchKind.REFRESH if rest_of else cells != MISSING
    kind = BatchKind.REFRESH if is_refresh else BatchKind.FILL
    made = Plan.of(table, kind)
    columns = [column for column in columns or made.columns if not column.is_input]
    pairs = None
    if rest_of:
        pairs = _unsent(rest_of)
    elif cells is not None:
        pairs = set(
            Cell.objects.filter(cells, column__in=columns).values_list(
                "row", "column__question_key"
            )
        )
    questions = [q for q in made.questions if any(c.question_key == q.key for c in columns)]
    made.items = items(
        made, (table.rows if rows is None else rows).filter(removed_at=None), questions, pairs
    )
    return made


def items(
    plan: Plan, rows: QuerySet[Row], questions: list[Question], pairs: Pairs | None
) -> list[Item]:
    used = {key for question in questions for key in question.bindings.values()}
    wanted = {c.pk: c.key for c in plan.columns if c.pk and (c.is_name or c.key in used)}
    texts: dict[int, dict[int, str]] = defaultdict(dict)
    fresh = Cell.objects.filter(column__in=wanted).exclude(states__contains="stale")
    for row_id, column_id, text in fresh.values_list("row", "column", "text"):
        texts[row_id][wanted[column_id]] = text
    answers = Answer.objects.filter(row__table=plan.table).order_by()
    busy, under_way = defaultdict(set), Q(is_waiting=True) | Q(run__status__in=ACTIVE)
    # A result that has arrived but is not in its cells yet would look as if it were missing.
    just_ended = Q(row__is_outdated=True, run__status=Status.COMPLETED, has_inherited=False)
    for row_id, key in answers.filter(under_way | just_ended).values_list("row", "question_key"):
        busy[row_id].add(key)
    found = []
    for row_id in rows.order_by("id").values_list("id", flat=True):
        keys = [
            q.key
            for q in questions
            if q.key not in busy[row_id] and (pairs is None or (row_id, q.key) in pairs)
        ]
        if keys:
            found.append(Item(texts[row_id], keys, row_id, busy=frozenset(busy[row_id])))
    return found


def _unsent(batch: Batch) -> Pairs:
    """What it left unsent, and nothing has asked since."""
    never_sent = Q(run=None) | Q(run__status=Status.CANCELLED, run__seltz_id=None)
    later = Answer.objects.filter(
        row=OuterRef("row"), question_key=OuterRef("question_key"), id__gt=OuterRef("id")
    )
    return set(batch.answers.filter(never_sent, ~Exists(later)).values_list("row", "question_key"))
