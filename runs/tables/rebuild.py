"""Bringing outdated rows up to date: their reviews, their cells, and the runs that wait on them."""

from collections import defaultdict
from typing import Any

from django.db.models import F

from runs.core import cancel, lifecycle, spending, submit
from runs.core.lock import write_lock
from runs.models import Answer, Batch, BatchKind, Cell, Column, Row, Run, Status, Table
from runs.tables import cells, inheritance
from runs.tables import columns as column_rules
from runs.tables.history import Reader
from runs.tables.questions import Filled, Filler, shareable

ROWS_AT_ONCE = 50
CELL_FIELDS = [f.name for f in Cell._meta.fields if f.name not in ("id", "row", "column")]
ROW_FIELDS = [
    "name_key",
    "needs_review",
    "is_empty",
    "is_stale",
    "is_failed",
    "is_changed",
    "is_outdated",
]


def rebuild(table: Table, only: int | None = None) -> None:
    """Read and build without the lock. A row that has moved on meanwhile stays outdated."""
    outdated = table.rows.filter(is_outdated=True, **({"pk": only} if only else {}))
    rows = list(outdated.order_by("id")[:ROWS_AT_ONCE])
    columns, questions = list(table.columns.all()), list(table.questions.select_related("schema"))
    reader = Reader()
    answers = reader.answers(Answer.objects.filter(row__in=rows))
    if _take_in_new_answers(table, columns, answers, reader):
        return rebuild(table, only)
    fillers = {question.key: Filler(question, columns) for question in questions}
    built = {row.pk: cells.build(row, answers[row.pk], columns, fillers, reader) for row in rows}
    with write_lock():
        revisions = dict(outdated.filter(pk__in=built).values_list("id", "revision"))
        rows = [row for row in rows if revisions.get(row.pk) == row.revision]
        for row in rows:
            row.is_outdated = False
        _upsert(Row, rows, ["id"], ROW_FIELDS)
        _upsert(
            Cell, [cell for row in rows for cell in built[row.pk]], ["row", "column"], CELL_FIELDS
        )
        _withdraw([row for row in rows if row.removed_at], table)
        _send(
            table, [(row, answers[row.pk], cells.texts_of(built[row.pk])) for row in rows], fillers
        )
        Table.objects.filter(pk=table.pk).update(revision=F("revision") + 1)
    return None


def _upsert(model: Any, objects: list[Any], unique: list[str], changed: list[str]) -> None:
    model.objects.bulk_create(
        objects, update_conflicts=True, unique_fields=unique, update_fields=changed
    )


def _take_in_new_answers(
    table: Table, columns: list[Column], answers: dict[int, list[Answer]], reader: Reader
) -> bool:
    """Give them their columns, and earlier reviews. True if that outdates our reading."""
    new = [
        (answer, answer.run, listed[: at + 1])
        for listed in answers.values()
        for at, answer in enumerate(listed)
        if answer.run and answer.run.status == Status.COMPLETED and not answer.has_inherited
    ]
    paths = defaultdict[int, list[column_rules.Path]](list)
    for answer, run, _ in new:
        paths[answer.question_key] += [
            p for p, found in reader.by_path(answer, run).items() if p or found[0].data
        ]
    with write_lock():
        if _add_columns(table, len(columns), paths):
            return True
        has_changed = False
        for answer, _, so_far in new:
            if any(earlier.run and earlier.run.reviews.all() for earlier in so_far[:-1]):
                own = (
                    c for c in columns if c.question_key == answer.question_key and not c.is_input
                )
                has_changed |= sum(inheritance.inherit(reader.entries(c, so_far)) for c in own) > 0
        Answer.objects.filter(pk__in=[answer.pk for answer, *_ in new]).update(has_inherited=True)
    return has_changed


def _add_columns(table: Table, count: int, paths: dict[int, list[column_rules.Path]]) -> bool:
    columns = list(table.columns.all())
    for question in table.questions.all():
        has_none = not any(column.question_key == question.key for column in columns)
        declared = column_rules.paths_in(question.output_schema) if has_none else []
        for column in column_rules.add_fields(
            columns, question, dict.fromkeys([*declared, *paths[question.key]])
        ):
            column.table = table
            column.save()
    if len(columns) != count:
        lifecycle.outdate_rows(table.rows.all())
    return len(columns) != count


def _withdraw(removed: list[Row], table: Table) -> None:
    """Nothing more is bought for a removed row."""
    unsent = Run.objects.filter(answers__row__in=removed, status=Status.QUEUED, attempt=None)
    if removed and (ids := set(unsent.values_list("id", flat=True))):
        shared = Answer.objects.filter(run__in=ids, row__removed_at=None).values_list(
            "run", flat=True
        )
        cancel.cancel_all(Run.objects.filter(pk__in=ids - set(shared)), table.owner)


def _send(
    table: Table, rows: list[tuple[Row, list[Answer], dict[int, str]]], fillers: dict[int, Filler]
) -> None:
    """A question that is made from another's answer waits until that one has ended."""
    ready: dict[int, list[tuple[Answer, Filled]]] = defaultdict(list)
    for row, answers, texts in rows:
        busy = {a.question_key for a in answers if a.is_waiting or (a.run and a.run.is_active)}
        for answer in answers:
            filler = fillers[answer.question_key]
            if answer.is_waiting and (row.removed_at or not filler.follows & busy):
                ready[answer.batch_id or 0].append(
                    (answer, Filled() if row.removed_at else filler.fill(texts))
                )
    for batch in table.batches.filter(pk__in=list(ready)).select_related("owner"):
        _send_for(batch, ready[batch.pk], fillers)


def _send_for(batch: Batch, ready: list[tuple[Answer, Filled]], fillers: dict[int, Filler]) -> None:
    """Never for more than the batch reserved."""
    own = batch.answers.exclude(run=None)
    earlier = shareable(batch.table) | own if batch.kind == BatchKind.ROWS else own
    earlier = earlier.filter(asked__in=[filled.digest for _, filled in ready])
    run_ids = {
        (key, asked): run for key, asked, run in earlier.values_list("question_key", "asked", "run")
    }
    wanted: dict[tuple[int, str], submit.RunRequest] = {}
    for answer, filled in ready:
        question, key = fillers[answer.question_key].question, (answer.question_key, filled.digest)
        price = spending.price(question.effort)
        if filled.text and key not in run_ids and key not in wanted and price <= batch.reserved:
            batch.reserved -= price
            wanted[key] = submit.RunRequest(filled.text, question.output_schema, question.effort)
    runs = submit.submit_reserved(batch.owner, list(wanted.values()), batch=batch)
    new_ids = {key: run.id for key, run in zip(wanted, runs, strict=True)}
    for answer, filled in ready:
        key = answer.question_key, filled.digest
        answer.run_id, answer.asked, answer.is_waiting = (
            new_ids.get(key) or run_ids.get(key),
            filled.digest,
            False,
        )
    _upsert(Answer, [answer for answer, _ in ready], ["id"], ["run", "asked", "is_waiting"])
    batch.save(update_fields=["reserved"])
    # Their cells say "queued", which is so only for those that have a new run.
    others = [a.row_id for a, _ in ready if (a.question_key, a.asked) not in new_ids]
    lifecycle.outdate_rows(Row.objects.filter(pk__in=others))
