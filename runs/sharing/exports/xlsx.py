"""An Excel workbook: the facts, where each comes from, and what the file is."""

import io
import re

import xlsxwriter

from runs.exactjson import Number
from runs.results import records
from runs.results.fields import Value
from runs.sharing.exports import sheet
from runs.sharing.exports.cover import Cover, printable
from runs.sharing.exports.sheet import Line, Link, Table
from runs.sharing.exports.worksheet import MAX_WIDTH, Worksheet

SOURCES_HEADER = ["Row", "Record", "Field", "Value", "From", "Source"]
WHOSE = {"corrected": "Corrected by the team", "withheld": "Withheld by the team"}
GUIDE = "Click a value to open its source. The Sources sheet lists every source of every value."
LEGEND = {
    "corrected": "Yellow cells hold a correction by the team.",
    "withheld": "In grey cells, the team has withheld a value that it found wrong.",
}
_NO_AMOUNT = re.compile(r"\b(id|code|zip|postcode|phone|year|cik|isbn)$", re.IGNORECASE)
_YEAR = re.compile("1[0-9]{3}|2[01][0-9]{2}")


def write(table: Table, cover: Cover) -> bytes:
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        book.set_properties({"title": printable(cover.heading)[:200], "author": "seltzdash"})
        data, marks = Worksheet(book, "Data"), set[str]()
        if cover.has_trail or not table.columns:
            _write_grid(data, table, cover)
        else:
            marks = _Facts(table, data, Worksheet(book, "Sources")).write()
        legend = {mark: words for mark, words in LEGEND.items() if mark in marks}
        _write_about(Worksheet(book, "About"), cover, legend, bool(marks))
        for page in book.worksheets()[:-1]:  # On paper, a sheet travels without the others.
            page.set_header(f"&L{' '.join(cover.caveats).replace('&', '&&')[:250]}")
        data.sheet.set_footer(f"&L{' '.join(legend.values())}&R&P")
    return file.getvalue()


def _write_grid(data: Worksheet, table: Table, cover: Cover) -> None:
    rows = sheet.grid(table, cover)
    data.start_table(next(rows))
    for row in rows:
        data.add(row)
    data.end_table()


def _write_about(about: Worksheet, cover: Cover, legend: dict[str, str], has_sources: bool) -> None:
    about.sheet.set_column(0, 0, MAX_WIDTH)
    about.add([cover.heading], "bold")
    about.add([cover.byline])
    for caveat in cover.caveats:
        about.add([caveat], "bold")
    if has_sources:
        about.add([GUIDE])
    for mark, words in legend.items():
        about.add([words], mark)
    if cover.link:
        about.add([Link(cover.link, cover.link)])


class _Facts:
    """Writes the two sheets side by side, so that each can point at the other's rows."""

    def __init__(self, table: Table, data: Worksheet, sources: Worksheet) -> None:
        self.table, self.data, self.sources = table, data, sources
        self.headings = {key: records.heading(name) for key, name in table.columns.items()}
        self.amounts = {key for key in table.columns if self.is_amount(key)}
        self.marks: set[str] = set()

    def write(self) -> set[str]:
        """Returns the groundings that it met."""
        table, data = self.table, self.data
        has_status = any(line.status != "completed" for line in table.lines)
        closing = [*table.extras, *["Status"] * has_status]
        data.start_table(table.header(list(self.headings.values()), closing))
        self.sources.start_table(SOURCES_HEADER)
        for line in table.lines:
            for column, text in enumerate(line.inputs):
                data.put(column, text)
            name = " › ".join(dict.fromkeys(filter(None, _names(line))))
            for column, key in enumerate(table.columns, len(line.inputs)):
                self.fact(column, key, line.row.get(key, []), name)
            cells = [*line.extras.values(), *[_status(line)] * has_status]
            for column, cell in enumerate(cells, len(line.inputs) + len(table.columns)):
                data.put(column, cell)
            data.end_row()
        data.end_table()
        self.sources.end_table()
        return self.marks

    def fact(self, column: int, key: str, values: list[Value], record: str) -> None:
        marks = {value.grounding for value in values}
        self.marks |= marks
        cited = {value.sources[:1] for value in values}
        if len(cited) > 1:  # A cell holds one link, and these items need several.
            self.data.link_to_row(column, self.sources, self.sources.row)
        elif values and values[0].sources:
            self.data.link(column, values[0].sources[0].url)
        cell = sheet.joined(values) or ("Withheld" if "withheld" in marks else "")
        style = next((mark for mark in WHOSE if mark in marks), "")
        self.data.put(column, cell, style, key in self.amounts)
        for value in values:
            self.cite(key, value, record)

    def cite(self, key: str, value: Value, record: str) -> None:
        sources, mark = self.sources, value.grounding
        for url in [source.url for source in value.sources] or [""]:
            sources.put(0, Number(str(self.data.row + 1)))
            sources.put(1, record)
            sources.put(2, self.headings[key])
            sources.put(3, sheet.joined([value]), "left", key in self.amounts)
            sources.put(4, WHOSE.get(mark, "Seltz"), mark if mark in WHOSE else "")
            absent = {"missing": "Not found", "withheld": ""}.get(mark, "Uncited")
            sources.put(5, url or absent, "link" if sources.link(5, url) else "")
            sources.end_row()

    def is_amount(self, key: str) -> bool:
        """Years and codes take no thousands separator."""
        values = (value for line in self.table.lines for value in line.row.get(key, []))
        return not _NO_AMOUNT.search(self.headings[key]) and any(
            value.is_number and not _YEAR.fullmatch(value.text) for value in values
        )


def _names(line: Line) -> list[str]:
    is_listed = any(records.IN_LIST in key for key in line.row)
    return [*line.inputs[:1], records.name_of(line.row) if is_listed or not line.inputs else ""]


def _status(line: Line) -> str:
    status = line.status.capitalize()
    return line.note if line.note.startswith(status) else f"{status}. {line.note}".strip(". ")
