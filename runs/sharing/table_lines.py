"""What may leave of a table: the current values of a view, read a few rows at a time."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from datetime import datetime

from django.db.models import Max, Min, Q, Sum
from django.utils import timezone

from runs.evidence import current
from runs.models import Answer, Cell, Column, Row
from runs.research import status_text
from runs.results import claims, habits, records
from runs.results.fields import Value
from runs.sharing.exports import markdown
from runs.sharing.exports.sheet import (
    YEARS,
    CellContent,
    Formatted,
    Line,
    Link,
    SheetColumn,
    Spreadsheet,
)
from runs.tables import history
from runs.tables.history import Entry
from runs.tables.view import View

ROWS_AT_ONCE = 40
BYTES_AT_ONCE = 400_000
MAX_ROWS_READ_TWICE = 2000
UNFINISHED = ~Q(status="") | Q(states__contains="stale")


class TableLines:
    """Values come from answers and reviews, because a stored cell is cut short and can lag."""

    def __init__(self, view: View, site: str = "") -> None:
        """With the address of the `site`, each line links to its runs."""
        self.view, self.columns, self.site = view, view.columns, site
        self.row_ids = [] if view.state == "removed" else list(view.row_ids())
        self.cells = Cell.objects.filter(column__in=self.columns, row__in=view.rows())
        self.zone = timezone.get_current_timezone()  # A download outlasts its request.

    def __iter__(self) -> Iterator[Line]:
        for ids in self._parts():
            with timezone.override(self.zone):
                lines = self.read(ids)
            yield from lines

    def _parts(self) -> Iterator[list[int]]:
        """Fewer rows at a time where their answers are long, which keeps memory level."""
        for start in range(0, len(self.row_ids), ROWS_AT_ONCE):
            ids = self.row_ids[start : start + ROWS_AT_ONCE]
            size = Answer.objects.filter(row__in=ids).aggregate(sum=Sum("run__size"))["sum"] or 1
            step = max(len(ids) * BYTES_AT_ONCE // size, 1)
            yield from (ids[at : at + step] for at in range(0, len(ids), step))

    def spreadsheet(self) -> Spreadsheet:
        unbuilt = self.view.rows().filter(cells=None)
        is_complete = not (self.cells.filter(UNFINISHED).exists() or unbuilt.exists())
        extras, is_long = ["Run"] * bool(self.site), len(self.row_ids) > MAX_ROWS_READ_TWICE
        return Spreadsheet(self.sheet_columns(), self, is_complete, True, extras, is_long)

    def sheet_columns(self) -> list[SheetColumn]:
        others = self.cells.filter(Q(number__lt=YEARS.start) | Q(number__gte=YEARS.stop))
        with_others = set(others.values_list("column", flat=True).distinct())
        return [
            SheetColumn(
                str(column.key),
                column.name,
                column.name,
                has_only_years=column.pk not in with_others,
                has_sources=column.question_key is not None,
                is_report=column.is_report,
            )
            for column in self.columns
        ]

    def researched_between(self) -> tuple[datetime, datetime]:
        ended, made = "answer__run__ended_at", self.view.table.created_at
        times = self.cells.aggregate(first=Min(ended), last=Max(ended))
        return times["first"] or made, times["last"] or made

    def read(self, ids: list[int]) -> list[Line]:
        reader = history.Reader()
        questions = {column.question_key for column in self.columns if column.question_key}
        rows = Row.objects.filter(removed_at=None).in_bulk(ids)
        answers = reader.answers(Answer.objects.filter(row__in=ids, question_key__in=questions))
        unfinished = Cell.objects.filter(UNFINISHED, row__in=ids, column__in=self.columns)
        statuses = defaultdict[int, list[str]](list)
        for row_id, status in unfinished.order_by("column").values_list("row", "status"):
            statuses[row_id].append(status or "Stale")
        for row_id in Row.objects.filter(pk__in=ids, cells=None).values_list("id", flat=True):
            statuses[row_id].append("Queued")
        lines: list[Line] = []
        for row in (rows[pk] for pk in ids if pk in rows):
            entries = {
                column: entry
                for column in self.columns
                if not row.inputs.get(str(column.key))
                and (entry := history.shown(reader.entries(column, answers[row.pk])))
            }
            lines += self._lines(row, entries, statuses[row.pk])
        return lines

    def _lines(self, row: Row, entries: dict[Column, Entry], statuses: list[str]) -> Iterator[Line]:
        """One for each record of a list, with the rest of the row repeated on each."""
        inputs = {str(c.key): text for c in self.columns if (text := _input(row, str(c.key)))}
        assessments = {str(column.key): entry.assessments for column, entry in entries.items()}
        shared, listed = _by_record(entries)
        first = str(self.columns[0].key)
        name = str(inputs.get(first) or "; ".join(value.text for value in shared.get(first, [])))
        runs = list(dict.fromkeys(entry.run for entry in entries.values()))
        status, reasons = self._status(statuses)
        notes = [*reasons, *(status_text.caveat(run) for run in runs)]
        note = " ".join(dict.fromkeys(filter(None, notes)))
        urls = [self.site + run.get_absolute_url() for run in runs if self.site]
        extras = [Link("\n".join(urls), urls[0]) if urls else ""] if self.site else []
        for record in listed or [{}]:
            full_name = " › ".join(filter(None, [name, records.name_of(record)]))
            yield Line(full_name, shared | record, assessments, status, note, inputs, extras)

    def _status(self, statuses: list[str]) -> tuple[str, list[str]]:
        """In a word or two, and why. A reason can name any column, so also a hidden one."""
        reasons = [status for status in statuses if " " in status and status != "Not asked"]
        words = ("skipped" if status in reasons else status.lower() for status in statuses)
        hides_any = len(self.columns) < len(self.view.all_columns)
        told = [] if hides_any else [f"{reason.rstrip('.')}." for reason in reasons]
        return ", ".join(dict.fromkeys(words)) or "completed", told


def _input(row: Row, key: str) -> CellContent:
    text: str = row.inputs.get(key, "")
    return Formatted(text, *row.typed[key]) if text and key in row.typed else text


def _by_record(entries: dict[Column, Entry]) -> tuple[records.FlatRecord, list[records.FlatRecord]]:
    """The values that are in no list of records, and those of each record."""
    found = defaultdict[Hashable, records.FlatRecord](dict)
    for column, entry in entries.items():
        for value in _report(entry) if column.is_report else entry.values:
            keys = value.keys[len(entry.answer.record or ()) :]
            at = next((at for at, key in enumerate(keys) if isinstance(key, int)), len(keys))
            is_in_record = not column.is_name and any(isinstance(key, str) for key in keys[at:])
            # Two answers may list their records in different orders, so they share no line.
            record = (entry.answer.pk, keys[: at + 1]) if is_in_record else None
            found[record].setdefault(str(column.key), []).append(value)
    return found.pop(None, {}), list(found.values())


def _report(entry: Entry) -> list[Value]:
    """A cell holds its Markdown, so wrong claims are named above it instead of struck out."""
    output = entry.run.body.output
    wrong = [claims.named(key) for key in entry.assessments if claims.is_claim(key)]
    remarks = [
        markdown.escape(f"“{said.original.text}” {current.remark(said)}")
        + "".join(f" {source.url}" for source in said.sources)
        for said in current.wrong_claims(wrong, entry.assessments).values()
        if said.original
    ]
    text = "\n\n".join([*remarks, habits.unfenced(output.text)])
    return [Value((), "", text, tuple(output.sources))] if output.text else []
