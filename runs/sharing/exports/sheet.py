"""Results as one grid with the sources beside each value: all CSV, and Excel's review trail."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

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


@dataclass(frozen=True, slots=True)
class Link:
    text: str
    url: str

    def __str__(self) -> str:
        return self.text


Cell = str | Number | Link


@dataclass(frozen=True, slots=True)
class Line:
    row: records.FlatRecord
    assessments: Assessments
    status: str
    note: str
    inputs: Sequence[str] = ()
    extras: Mapping[str, Cell] = field(default_factory=dict)
    """Further columns by name, the same on every line."""


class Table:
    def __init__(self, lines: list[Line], inputs: Sequence[str] = ()) -> None:
        self.lines, self.inputs = lines, inputs
        self.columns = records.columns(line.row for line in lines)
        self.extras = list(lines[0].extras) if lines else []

    def header(self, names: list[str], closing: list[str], parts: Sequence[str] = ()) -> list[str]:
        """Programs that read by header need every name once."""
        taken, suffixes = {*self.inputs, *closing}, ["", *(f" ({part})" for part in parts)]
        names = [f"{name} (result)" if name in taken else name for name in names]
        closing = [f"{name} (seltzdash)" if name in self.inputs else name for name in closing]
        return [*self.inputs, *(name + suffix for name in names for suffix in suffixes), *closing]


def grid(table: Table, cover: Cover) -> Iterator[Sequence[Cell]]:
    """The header, then each line: its inputs, its result, and its closing cells."""
    parts = _used_parts(table) if cover.has_trail else []
    has_status = bool(table.inputs)
    has_note = has_status or bool(cover.caveats)
    closing = [*table.extras, *["Status"] * has_status, *["Note"] * has_note]
    yield table.header(list(table.columns.values()), closing, ["sources", *parts])
    for line in table.lines:
        cells: list[Cell] = list(line.inputs)
        for name in table.columns:
            values = line.row.get(name, [])
            shown = [value.original or value for value in values] if cover.has_trail else values
            cells += [joined(shown), _sources(shown)]
            said = [trail.of(value, line.assessments) for value in values] if parts else []
            cells += [_by_item(shown, [each.get(part, "") for each in said]) for part in parts]
        note = " ".join(dict.fromkeys(filter(None, [line.note, *cover.caveats])))
        yield [*cells, *line.extras.values(), *[line.status] * has_status, *[note] * has_note]


def joined(values: list[Value]) -> str | Number:
    found = [value for value in values if value.data is not None]
    if len(found) == 1 and isinstance(found[0].data, Number):
        return found[0].data
    return "; ".join(value.text for value in found)


def _used_parts(table: Table) -> list[str]:
    """The trail gets only the columns that it has something to put in."""
    used = {
        part
        for line in table.lines
        if line.assessments
        for values in line.row.values()
        for value in values
        for part, text in trail.of(value, line.assessments).items()
        if text
    }
    return [part for part in trail.PARTS if part in used]


def _sources(values: list[Value]) -> Cell:
    cited = [
        (SOURCE_NOTES[v.grounding], " ".join(source.url for source in v.sources)) for v in values
    ]
    text = _by_item(values, [": ".join(filter(None, words)) for words in cited])
    first = next((source.url for value in values for source in value.sources), "")
    return Link(text, first) if first else text


def _by_item(values: list[Value], texts: list[str]) -> str:
    """Of a list, a line for each item that says which it is."""
    if len(values) < 2:
        return "".join(texts)
    return "\n".join(
        f"{number}. {value.text}: {text}" if value.text else f"{number}. {text}"
        for number, (value, text) in enumerate(zip(values, texts, strict=True), 1)
        if text
    )
