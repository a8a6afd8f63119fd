"""A batch as one table: each input row beside the records that its run found."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from django.db.models import QuerySet

from runs.models import BatchRow, Status
from runs.results import fields, records
from runs.seltz.envelope import Source


@dataclass(frozen=True, slots=True)
class Entry:
    row: BatchRow
    records: list[records.Row]
    """At least one, which is empty while there is no data."""
    report: str
    """With its `sources`, only where there is no data."""
    sources: list[Source]


def entries(rows: QuerySet[BatchRow]) -> Iterator[Entry]:
    for row in rows.select_related("run__body").iterator(200):
        entry = Entry(row, [{}], "", [])
        if row.run and row.run.status == Status.COMPLETED:
            output = row.run.body.output
            if (data := fields.read(output)) and data.root:
                entry = Entry(row, records.rows(data.root), "", [])
            else:
                entry = Entry(row, [{}], output.text, output.sources)
        yield entry


def columns(table: Iterable[Entry]) -> dict[str, str]:
    return records.columns(record for entry in table for record in entry.records)
