"""Making a large table from a small one, inside the database."""

from django.core.management.color import no_style
from django.db import connection, models, transaction

from runs.core import code_version
from runs.models import Answer, Body, Cell, Row, RowDrawing, Run, SearchDocument, Transition
from runs.search import documents
from runs.seltz.request_matching import fingerprint
from runs.tables import counts, drawings
from runs.tables.questions import Filled

MARK = "x0000q"
"""Wherever a text has this, each copy has its own number."""
RUN_STEP = -(10**8)  # Each copy's runs began 100 seconds before those of the last.


@transaction.atomic
def multiply(batch, times):
    """The batch is the newest, and has ended. Of the copies, search finds only the rows."""
    if connection.vendor == "postgresql":  # Or it checks foreign keys by plans for tiny tables.
        connection.cursor().execute("SET LOCAL enable_seqscan = off; DISCARD PLANS")
    rows, runs, answers = batch.table.rows, batch.runs, batch.answers
    size, numbers = rows.count(), range(1, times)
    row_ids, run_ids, answer_ids = (_ids(each) for each in (rows, runs, answers))
    _copy(Row, "id", row_ids, numbers, id=size)
    _copy(Run, "id", run_ids, numbers, id=RUN_STEP)
    _copy(Body, "run_id", run_ids, numbers, run_id=RUN_STEP)
    _copy(Transition, "run_id", run_ids, numbers, run_id=RUN_STEP)
    _copy(Answer, "id", answer_ids, numbers, id=size, row_id=size, run_id=RUN_STEP)
    _copy(Cell, "row_id", row_ids, numbers, row_id=size, answer_id=size)
    _copy(SearchDocument, "id", [documents.ROWS + pk for pk in row_ids], numbers, id=size)
    _copy_drawings(batch, size, numbers)
    counts.add(batch.table_id, counts.of(rows.exclude(pk__in=row_ids)))
    asked = list(answers.values_list("id", "run", "run__body__query"))
    with connection.cursor() as cursor:
        cursor.executemany(
            "UPDATE runs_answer SET asked = %s WHERE id = %s",
            [(Filled(query).digest, pk) for pk, _, query in asked],
        )
        cursor.executemany(
            "UPDATE runs_run SET fingerprint = %s WHERE id = %s",
            [(fingerprint(query), run_id) for _, run_id, query in asked],
        )
        for sql in connection.ops.sequence_reset_sql(no_style(), [Row, Answer]):
            cursor.execute(sql)


def _copy_drawings(batch, size, numbers):
    """Drawing them all would take longer than everything else."""
    for answer in batch.answers.order_by("id")[:size]:
        text = b"\0".join(drawings.unpack(RowDrawing.objects.get(pk=answer.row_id).packed)).decode()
        made = []
        for number in numbers:
            row, copy = answer.row_id + size * number, text.replace(MARK, f"x{number:04}q")
            copy = copy.replace(f'"cell-{answer.row_id}-', f'"cell-{row}-')
            copy = copy.replace(f"/cells/{answer.row_id}/", f"/cells/{row}/")
            copy = copy.replace(f"?answer={answer.pk}&", f"?answer={answer.pk + size * number}&")
            made.append(RowDrawing(row, code_version.current(), drawings.pack([copy])))
        RowDrawing.objects.bulk_create(made)
    for copy in made[-1:]:
        real = drawings.from_cells([copy.pk])[0]
        assert sorted(drawings.unpack(copy.packed)) == sorted(drawings.unpack(real.packed))


def _ids(objects):
    return list(objects.values_list("id", flat=True))


def _copy(model, by, ids, numbers, **steps):
    """For each number, the records that `by` picks, with some columns moved on by `steps`."""
    fields = [f for f in model._meta.concrete_fields if f.column != "id" or "id" in steps]
    names = ", ".join(f'"{field.column}"' for field in fields)
    table, among = model._meta.db_table, ", ".join(map(str, ids))
    with connection.cursor() as cursor:
        for number in numbers:
            values = ", ".join(_value(field, number, steps) for field in fields)
            cursor.execute(
                f"INSERT INTO {table} ({names}) SELECT {values} FROM {table}"
                f" WHERE {by} IN ({among}) ORDER BY {by}, {model._meta.pk.column}"
            )


def _value(field, number, steps):
    name = f'"{field.column}"'
    if field.column in steps:
        return f"{name} + {steps[field.column] * number}"
    if field.column == "seltz_id":
        return f"{name} || '_{number}'"
    if not isinstance(field, models.CharField | models.TextField | models.JSONField):
        return name
    marked = f"replace(CAST({name} AS text), '{MARK}', 'x{number:04}q')"
    return f"CAST({marked} AS {field.db_type(connection)})"
