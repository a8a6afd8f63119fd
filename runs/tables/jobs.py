"""The worker's part of a table's work, a little at a time and in turns."""

from collections import Counter
from decimal import Decimal
from typing import Any

from django.db.models import Exists, F, OuterRef, QuerySet

from runs.core import cancel, lifecycle
from runs.core.lock import write_lock
from runs.models import ACTIVE, Answer, Batch, BatchKind, Row, Run, Slice, Status, Table
from runs.notifications import inbox
from runs.notifications.inbox import Message
from runs.tables import batches, counts, drawings, progress, rebuild
from runs.tables.questions import name_key

CANCELS_AT_ONCE = 100


def is_due() -> bool:
    kinds = (_slices, _outdated, _dropping, _stopped, _half_marked, _uncounted, drawings.outdated)
    return any(due().exists() for due in kinds)


def step() -> bool:
    """A slice, then some rows of each table, so that a small job never waits for a large one."""
    _wind_down()
    if _half_marked().exists():
        with write_lock():
            for table in _half_marked():
                rebuild.outdate_all(table, table.outdated_after or 0)
    with write_lock():
        if part := _slices().order_by("number", "id").first():
            _take_in(part.batch, part.items)
            Table.objects.filter(batches=part.batch).update(revision=F("revision") + 1)
            part.delete()
    for table in _outdated():
        rebuild.rebuild(table)
    rebuild.redraw()
    if batch := _uncounted().first():
        progress.keep(batch)
    return is_due()


def _slices() -> QuerySet[Slice]:
    """A source check has a job of its own."""
    return Slice.objects.exclude(batch__kind=BatchKind.CHECK)


def _wind_down() -> None:
    """A little more of the batches that were stopped."""
    for batch in _dropping():
        batches.drop_waiting(batch)
    if ids := list(_stopped().values_list("id", "batch")[:CANCELS_AT_ONCE]):
        batch = Batch.objects.get(pk=ids[0][1])
        runs = _stopped().filter(pk__in=[pk for pk, batch_id in ids if batch_id == batch.pk])
        cancel.cancel_all(runs, batch.stopped_by or batch.owner)


def _outdated() -> QuerySet[Table]:
    return Table.objects.filter(Exists(Row.objects.filter(table=OuterRef("id"), is_outdated=True)))


def _half_marked() -> QuerySet[Table]:
    return Table.objects.filter(outdated_after__isnull=False)


def _uncounted() -> QuerySet[Batch]:
    return Batch.objects.filter(to_announce=False, final_counts__isnull=True)


def _dropping() -> QuerySet[Batch]:
    waiting = Answer.objects.filter(is_waiting=True, batch=OuterRef("id"))
    return Batch.objects.filter(Exists(waiting), stopped_at__isnull=False, to_announce=True)


def _stopped() -> QuerySet[Run]:
    stopped = Batch.objects.filter(stopped_at__isnull=False, to_announce=True)
    return Run.objects.filter(status=Status.QUEUED, batch__in=stopped, attempt=None)


def _take_in(batch: Batch, items: list[dict[str, Any]]) -> None:
    new = [item for item in items if "row" not in item]
    rows = Row.objects.bulk_create(
        Row(
            table_id=batch.table_id,
            inputs=item.get("inputs", {}),
            typed=item.get("typed", {}),
            first_name_key=name_key(item["name"]),
        )
        for item in new
    )
    counts.add(batch.table_id, Counter(all=len(rows)))
    for item, row in zip(new, rows, strict=True):
        item["row"] = row.pk
    answers = [
        Answer(row_id=i["row"], question_key=1, run_id=i["run"], record=i["record"])
        for i in new
        if "run" in i
    ]
    answers += [
        Answer(
            row_id=item["row"],
            question_key=key,
            batch=batch,
            is_waiting=when == "ask" and not batch.stopped_at,
        )
        for item in items
        for when in ("ask", "later")
        for key in item.get(when, ())
    ]
    Answer.objects.bulk_create(answers)
    lifecycle.outdate_rows(Row.objects.filter(pk__in=[item["row"] for item in items]))


def settle_after_restore() -> None:
    """Turn what can be into queued runs, which are then adopted or held, and drop the rest."""
    while step():
        pass
    for batch in Batch.objects.filter(to_announce=True):
        while batches.drop_waiting(batch):
            pass


def ended() -> QuerySet[Batch]:
    """Those that nobody has been told of, once their cells are built."""
    batch = OuterRef("id")
    # A source check starts on a row that is built, and then outdates it again.
    unchecked = Answer.objects.filter(batch=batch, run__source_check=None)
    return Batch.objects.filter(
        ~Exists(Slice.objects.filter(batch=batch)),
        ~Exists(Run.objects.filter(status__in=ACTIVE, batch=batch)),
        ~Exists(Answer.objects.filter(is_waiting=True, batch=batch)),
        ~Exists(unchecked.filter(row__is_outdated=True, row__table=OuterRef("table"))),
        to_announce=True,
    )


def close(batch: Batch) -> bool:
    """Inside `write_lock`. False if another worker came first."""
    Table.objects.filter(batches=batch).update(revision=F("revision") + 1)
    batch.reserved = Decimal(0)
    return bool(ended().filter(pk=batch.pk).update(to_announce=False, reserved=0))


def unannounced() -> QuerySet[Batch]:
    """A schedule tells of its own."""
    return ended().filter(schedule=None)


def announce_next() -> bool:
    if (batch := unannounced().first()) is None:
        return False
    outcome = progress.of(batch)  # It has ended, so this needs no lock.
    with write_lock():
        if close(batch) and outcome.ended:
            message = Message(
                f"{'Trial ended' if batch.is_trial else 'Ended'}: {batch}",
                f"{outcome}.",
                batch.get_absolute_url(),
                batch.table,
            )
            # A trial is watched as it runs, and the team's one message is kept for the whole.
            inbox.post(
                batch.owner, message, send=not batch.is_trial and batch.kind != BatchKind.SEARCH
            )
    return True
