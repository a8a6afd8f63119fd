"""Bringing outdated rows up to date: their reviews, their cells, and the runs that wait on them."""

from collections import defaultdict

from django.db.models import F

from runs.core import code_version, lifecycle
from runs.core.lock import write_lock
from runs.models import Answer, Cell, Column, Row, RowDrawing, Status, Table
from runs.search import documents
from runs.tables import cells, counts, drawings, inheritance, sending
from runs.tables import columns as column_rules
from runs.tables.history import Reader
from runs.tables.questions import Filler
from runs.tables.upsert import Upsert

# How much is written under one hold of the lock.
ROWS_AT_ONCE = 25
CELLS_AT_ONCE = 500
MARKS_AT_ONCE = 500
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
    columns, questions = list(table.columns.all()), list(table.questions.select_related("schema"))
    count = min(ROWS_AT_ONCE, CELLS_AT_ONCE // len(columns)) or 1
    rows = list(outdated.order_by("id")[:count])
    reader = Reader()
    answers = reader.answers(Answer.objects.filter(row__in=rows))
    if _take_in_new_answers(table, columns, [q.key for q in questions], answers, reader):
        return rebuild(table, only)
    fillers = {question.key: Filler(question, columns) for question in questions}
    built = {row.pk: cells.build(row, answers[row.pk], columns, fillers, reader) for row in rows}
    cell_writer, drawing_writer = Upsert(Cell, ["row", "column"]), Upsert(RowDrawing, ["row"])
    records = {pk: cell_writer.prepare(listed) for pk, listed in built.items()}
    drawn = {
        pk: drawings.draw(table.pk, pk, ((c.column.key, c.column.is_input, c) for c in listed))
        for pk, listed in built.items()
    }
    with write_lock():
        if table.columns.count() != len(columns):
            return None
        revisions = dict(outdated.filter(pk__in=built).values_list("id", "revision"))
        rows = [row for row in rows if revisions.get(row.pk) == row.revision]
        for row in rows:
            row.is_outdated = False
        with counts.following(table.pk, [row.pk for row in rows]):
            Row.objects.bulk_create(
                rows, update_conflicts=True, unique_fields=["id"], update_fields=ROW_FIELDS
            )
        cell_writer.write([record for row in rows for record in records[row.pk]])
        drawing_writer.write(drawing_writer.prepare(drawn[row.pk] for row in rows))
        documents.outdate_rows([row.pk for row in rows])
        sending.withdraw([row for row in rows if row.removed_at], table)
        sending.send(
            table,
            [(row, answers[row.pk], cells.fresh_texts(built[row.pk])) for row in rows],
            fillers,
        )
        Table.objects.filter(pk=table.pk).update(revision=F("revision") + 1)
    return None


def outdate_all(table: Table, after: int = 0) -> None:
    """Inside `write_lock`. The worker goes on from where this leaves off."""
    left = table.rows.filter(pk__gt=after).order_by("id").values_list("id", flat=True)
    ids = list(left[:MARKS_AT_ONCE])
    lifecycle.outdate_rows(Row.objects.filter(pk__in=ids))
    last = ids[-1] if len(ids) == MARKS_AT_ONCE else None
    Table.objects.filter(pk=table.pk).update(outdated_after=last)


def redraw() -> None:
    """Some of the rows that another release drew."""
    if ids := list(drawings.outdated().values_list("row", flat=True)[:ROWS_AT_ONCE]):
        drawn, writer = drawings.from_cells(ids), Upsert(RowDrawing, ["row"])
        with write_lock():
            found = RowDrawing.objects.filter(row__in=ids).values_list("row", "stamp")
            rebuilt = {row_id for row_id, stamp in found if stamp == code_version.current()}
            writer.write(writer.prepare(each for each in drawn if each.pk not in rebuilt))


def _take_in_new_answers(
    table: Table,
    columns: list[Column],
    keys: list[int],
    answers: dict[int, list[Answer]],
    reader: Reader,
) -> bool:
    """Give them their columns, and earlier reviews. True if that outdates our reading."""
    new = [
        (answer, answer.run, listed[: at + 1])
        for listed in answers.values()
        for at, answer in enumerate(listed)
        if answer.run and answer.run.status == Status.COMPLETED and not answer.has_inherited
    ]
    if not new and {column.question_key for column in columns} >= set(keys):
        return False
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
        found = dict.fromkeys([*declared, *paths[question.key]])
        column_rules.save(table, column_rules.add_fields(columns, question, found))
    if len(columns) != count:
        outdate_all(table)
    return len(columns) != count
