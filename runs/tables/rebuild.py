"""Bringing outdated rows up to date: their reviews, their cells, and the runs that wait on them."""

from collections import defaultdict
from typing import Any

from django.db.models import F

from runs.core import lifecycle
from runs.core.lock import write_lock
from runs.models import Answer, Cell, Column, Row, Status, Table
from runs.search import documents
from runs.tables import cells, inheritance, sending
from runs.tables import columns as column_rules
from runs.tables.history import Reader
from runs.tables.questions import Filler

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
        documents.outdate_rows([row.pk for row in rows])
        sending.withdraw([row for row in rows if row.removed_at], table)
        sending.send(
            table,
            [(row, answers[row.pk], cells.fresh_texts(built[row.pk])) for row in rows],
            fillers,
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
        changed_rows, taken = set(), []
        for answer, _, so_far in new:
            if answer.row_id in changed_rows:  # It must see what the one before it inherited.
                continue
            taken.append(answer.pk)
            if any(earlier.run and earlier.run.reviews.all() for earlier in so_far[:-1]):
                key = answer.question_key
                own = (c for c in columns if c.question_key == key and not c.is_input)
                if sum(inheritance.inherit(reader.entries(c, so_far)) for c in own):
                    changed_rows.add(answer.row_id)
        Answer.objects.filter(pk__in=taken).update(has_inherited=True)
    return bool(changed_rows)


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
