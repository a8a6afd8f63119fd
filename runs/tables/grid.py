"""A batch as one table: each input row beside the records that its run found."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from django.db.models import QuerySet

from runs.evidence import current, reviews
from runs.evidence.assessment import Assessments
from runs.models import BatchRow, Status
from runs.results import fields, records
from runs.seltz.envelope import Source

CHUNK = 200


@dataclass(frozen=True, slots=True)
class Entry:
    row: BatchRow
    records: list[records.Row]
    """With current values. At least one, which is empty while there is no data."""
    assessments: Assessments
    report: str
    """With its `sources`, only where there is no data."""
    sources: list[Source]


def entries(rows: QuerySet[BatchRow]) -> Iterator[Entry]:
    rows = rows.select_related("run__body", "run__source_check").prefetch_related(
        "run__reviews__by"
    )
    return map(_entry, rows.iterator(CHUNK))


def _entry(row: BatchRow) -> Entry:
    if row.run is None or row.run.status != Status.COMPLETED:
        return Entry(row, [{}], {}, "", [])
    assessments = reviews.assessments_of(row.run)
    output = row.run.body.output
    if (data := fields.read(output)) and (root := current.data(data, assessments).root):
        return Entry(row, records.rows(root), assessments, "", [])
    return Entry(row, [{}], assessments, output.text, output.sources)


def columns(table: Iterable[Entry]) -> dict[str, str]:
    return records.columns(record for entry in table for record in entry.records)
