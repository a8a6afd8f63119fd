"""Results as one grid with the sources beside each value: all CSV, and Excel's review trail."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from runs.evidence.assessment import Assessments
from runs.exactjson import Number
from runs.results import records
from runs.results.fields import Value
from runs.sharing.exports import trail
from runs.sharing.exports.cover import Cover

SOURCE_NOTES = {
    "cited": "",
    "uncited": "uncited",
    "missing": "not found",
    "corrected": "corrected by the team",
    "withheld": "withheld by the team",
}
YEARS = range(1000, 2200)
_CODE = re.compile(r"\b(id|code|zip|postcode|phone|year|cik|isbn)$", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Link:
    text: str
    url: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class Formatted:
    """A number or date that came from a workbook, and goes back as it was."""

    text: str
    number: float
    excel_format: str

    def __str__(self) -> str:
        return self.text


CellContent = str | Number | Link | Formatted


@dataclass(frozen=True)
class SheetColumn:
    key: str
    name: str
    """For programs, where `heading` is for people."""
    heading: str
    has_only_years: bool = False
    has_sources: bool = True
    is_report: bool = False

    @cached_property
    def is_amount(self) -> bool:
        """Years and codes take no thousands separator."""
        return not (self.has_only_years or _CODE.search(self.heading))

    def text_of(self, value: Value) -> str:
        digits = re.fullmatch(r"(-?[1-9][0-9]{3,29})(\.[0-9]+)?", value.text)
        if digits and value.is_number and self.is_amount:
            return f"{int(digits[1]):,}{digits[2] or ''}"
        return value.text


@dataclass(frozen=True, slots=True)
class Line:
    name: str
    row: records.FlatRecord
    assessments: Mapping[str, Assessments]
    """By column, because each may come from another run."""
    status: str = "completed"
    note: str = ""
    inputs: Mapping[str, CellContent] = field(default_factory=dict)
    extras: Sequence[CellContent] = ()

    @property
    def status_text(self) -> str:
        """Empty if it is simply done."""
        status = "" if self.status == "completed" else self.status.capitalize()
        return self.note if self.note.startswith(status) else f"{status}. {self.note}".strip(". ")

    def trail_of(self, key: str) -> list[dict[str, str]]:
        return [trail.of(value, self.assessments[key]) for value in self.row.get(key, [])]


@dataclass(frozen=True, slots=True)
class Spreadsheet:
    columns: list[SheetColumn]
    lines: Iterable[Line]
    """Read once, or twice for the trail."""
    is_complete: bool
    always_has_status: bool = False
    extras: Sequence[str] = ()
    """The names of each line's `extras`."""
    is_long: bool = False
    """Too long to read once before the first byte is sent."""

    @classmethod
    def of_run(
        cls, rows: list[records.FlatRecord], assessments: Assessments, status: str, note: str
    ) -> "Spreadsheet":
        lines = [
            Line(records.name_of(row), row, dict.fromkeys(row, assessments), status, note)
            for row in rows
        ]
        return cls(columns_of(rows), lines, status == "completed")

    def header(self, names: list[str], closing: list[str], parts: Sequence[str] = ()) -> list[str]:
        """Programs that read by header need every name once."""
        header = []
        for column, name in zip(self.columns, names, strict=True):
            if column.has_sources:
                own = f"{name} (result)" if name in closing else name
                header += [own, *(f"{own} ({part})" for part in parts)]
            else:
                header.append(name)
        return header + [f"{name} (seltzdash)" if name in header else name for name in closing]


def columns_of(rows: list[records.FlatRecord]) -> list[SheetColumn]:
    def has_only_years(key: str) -> bool:
        numbers = (value.text for row in rows for value in row.get(key, []) if value.is_number)
        return all(len(text) == 4 and text.isdigit() and int(text) in YEARS for text in numbers)

    return [
        SheetColumn(key, name, records.heading(name), has_only_years(key))
        for key, name in records.columns(rows).items()
    ]


def grid(sheet: Spreadsheet, cover: Cover) -> Iterator[Sequence[CellContent]]:
    """The header, then each line with its closing cells."""
    parts = _used_parts(sheet) if cover.has_trail else []
    has_status = sheet.always_has_status
    has_note = has_status or bool(cover.caveats)
    closing = [*sheet.extras, *["Status"] * has_status, *["Note"] * has_note]
    yield sheet.header([column.name for column in sheet.columns], closing, ["sources", *parts])
    for line in sheet.lines:
        cells: list[CellContent] = []
        for column in sheet.columns:
            values = line.row.get(column.key, [])
            shown = [value.original or value for value in values] if cover.has_trail else values
            cells.append(line.inputs.get(column.key) or joined(shown))
            if column.has_sources:
                cells.append(_numbered_sources(shown) if column.is_report else _sources(shown))
                said = line.trail_of(column.key) if parts else []
                cells += [_by_item(shown, [each.get(part, "") for each in said]) for part in parts]
        note = " ".join(dict.fromkeys(filter(None, [line.note, *cover.caveats])))
        yield [*cells, *line.extras, *[line.status] * has_status, *[note] * has_note]


def joined(values: list[Value]) -> str | Number:
    found = [value for value in values if value.data is not None]
    if len(found) == 1 and isinstance(found[0].data, str | Number):
        return found[0].data
    return "; ".join(value.text for value in found)


def _used_parts(sheet: Spreadsheet) -> list[str]:
    """The trail gets only the columns that it has something to put in."""
    if sheet.is_long:
        return trail.PARTS
    used = {
        part
        for line in sheet.lines
        for key in line.row
        for said in line.trail_of(key)
        for part, text in said.items()
        if text
    }
    return [part for part in trail.PARTS if part in used]


def _sources(values: list[Value]) -> CellContent:
    cited = [
        (SOURCE_NOTES[v.grounding], " ".join(source.url for source in v.sources)) for v in values
    ]
    text = _by_item(values, [": ".join(filter(None, words)) for words in cited])
    first = next((source.url for value in values for source in value.sources), "")
    return Link(text, first) if first else text


def _numbered_sources(reports: list[Value]) -> str:
    return "\n".join(f"[{s.id}] {s.url}" if s.id else s.url for r in reports for s in r.sources)


def _by_item(values: list[Value], texts: list[str]) -> str:
    """Of a list, a line for each item that says which it is."""
    if len(values) < 2:
        return "".join(texts)
    return "\n".join(
        f"{number}. {value.text}: {text}" if value.text else f"{number}. {text}"
        for number, (value, text) in enumerate(zip(values, texts, strict=True), 1)
        if text
    )
