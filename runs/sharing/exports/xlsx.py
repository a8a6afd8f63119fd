"""An Excel workbook: the facts, where each comes from, and what the file is."""

import io
from itertools import chain, islice

import xlsxwriter

from runs.exactjson import Number
from runs.results.fields import Value
from runs.sharing.exports import sheet
from runs.sharing.exports.cover import Cover, printable
from runs.sharing.exports.sheet import Formatted, Line, Link, SheetColumn, Spreadsheet
from runs.sharing.exports.worksheet import MAX_WIDTH, Worksheet, fits

SOURCES_HEADER = ["Row", "Record", "Field", "Value", "From", "Source"]
WHOSE = {"corrected": "Corrected by the team", "withheld": "Withheld by the team"}
GUIDE = (
    "Click a short value to open its source. The Sources sheet lists every source of every value."
)
LEGEND = {
    "corrected": "Yellow cells hold a correction by the team.",
    "withheld": "In grey cells, the team has withheld a value that it found wrong.",
}
LINES_TO_ALIGN_BY = 50


def write(table: Spreadsheet, cover: Cover) -> bytes:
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


def _write_grid(data: Worksheet, table: Spreadsheet, cover: Cover) -> None:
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

    def __init__(self, table: Spreadsheet, data: Worksheet, sources: Worksheet) -> None:
        self.table, self.data, self.sources = table, data, sources
        self.marks: set[str] = set()

    def write(self) -> set[str]:
        """Returns the groundings that it met."""
        table, data = self.table, self.data
        has_status, lines = not table.is_complete, iter(table.lines)
        first = list(islice(lines, LINES_TO_ALIGN_BY))
        closing = [*table.extras, *["Status"] * has_status]
        data.start_table(
            table.header([column.heading for column in table.columns], closing),
            {at for at, column in enumerate(table.columns) if _is_numeric(column, first)},
        )
        self.sources.start_table(SOURCES_HEADER)
        for line in chain(first, lines):
            for at, column in enumerate(table.columns):
                if column.key in line.inputs:
                    data.put(at, line.inputs[column.key])
                else:
                    self.fact(at, column, line.row.get(column.key, []), line.name)
            cells = [*line.extras, *[line.status_text or "Completed"] * has_status]
            for at, cell in enumerate(cells, len(table.columns)):
                data.put(at, cell)
            data.end_row()
        data.end_table()
        self.sources.end_table()
        return self.marks

    def fact(self, at: int, column: SheetColumn, values: list[Value], record: str) -> None:
        marks = {value.grounding for value in values}
        self.marks |= marks
        cell = sheet.joined(values) or ("Withheld" if "withheld" in marks else "")
        if values and fits(str(cell)):  # LibreOffice never wraps a link, and would cut it off.
            if len({value.sources[:1] for value in values}) > 1:  # A cell holds only one link.
                self.data.link_to_row(at, self.sources, self.sources.row)
            elif values[0].sources:
                self.data.link(at, values[0].sources[0].url)
        style = next((mark for mark in WHOSE if mark in marks), "")
        self.data.put(at, cell, style, column.is_amount)
        for value in values:
            self.cite(column, value, record)

    def cite(self, column: SheetColumn, value: Value, record: str) -> None:
        sources, mark = self.sources, value.grounding
        for number, url in [(source.id, source.url) for source in value.sources] or [(None, "")]:
            footnote = f"[{number}]" if number else ""
            backed = footnote if column.is_report else sheet.joined([value])
            sources.put(0, Number(str(self.data.row + 1)))
            sources.put(1, record)
            sources.put(2, column.heading)
            sources.put(3, backed, "left", column.is_amount)
            sources.put(4, WHOSE.get(mark, "Seltz"), mark if mark in WHOSE else "")
            absent = {"missing": "Not found", "withheld": ""}.get(mark, "Uncited")
            sources.put(5, url or absent, "link" if sources.link(5, url) else "")
            sources.end_row()


def _is_numeric(column: SheetColumn, lines: list[Line]) -> bool:
    key = column.key
    cells = [line.inputs.get(key) or sheet.joined(line.row.get(key, [])) for line in lines]
    return any(cells) and all(isinstance(cell, Number | Formatted) for cell in cells if cell)
