"""An Excel workbook: the facts, where each comes from, and what the file is."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from runs.exactjson import Number
from runs.results.fields import Value
from runs.sharing.exports import sheet
from runs.sharing.exports.cover import Cover, printable
from runs.sharing.exports.sheet import Formatted, Line, Link, SheetColumn, Spreadsheet
from runs.sharing.exports.worksheet import MAX_WIDTH, Worksheet, fits
from runs.sharing.exports.xlsxfile import ExcelFile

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


def write(table: Spreadsheet, cover: Cover) -> Iterator[bytes]:
    with ExcelFile() as file:
        data, marks = Worksheet(file, "Data"), set[str]()
        if cover.has_trail or not table.columns:
            steps = _write_grid(data, table, cover)
        else:
            steps = _Facts(table, data, Worksheet(file, "Sources"), marks).write()
        yield from filter(None, (file.take() for _ in steps))
        legend = {mark: words for mark, words in LEGEND.items() if mark in marks}
        caveats, key = printable(" ".join(cover.caveats)), " ".join(legend.values())
        for page in file.pages:  # On paper, a sheet travels without the others.
            page.header = caveats and f"&L{caveats.replace('&', '&&')[:250]}"
            if page.name.startswith(data.name):
                page.footer = (key and f"&L{key}") + "&R&P"
        _write_about(Worksheet(file, "About"), cover, legend, bool(marks))
        yield from filter(None, file.finish(cover.heading))


def _write_grid(data: Worksheet, table: Spreadsheet, cover: Cover) -> Iterator[None]:
    """Pauses after each line."""
    rows = sheet.grid(table, cover)
    data.start_table(next(rows))
    for row in rows:
        data.add(row)
        yield
    data.end_table()


def _write_about(about: Worksheet, cover: Cover, legend: dict[str, str], has_sources: bool) -> None:
    about.page.widths[0] = MAX_WIDTH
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


@dataclass
class _Facts:
    """Writes the two sheets side by side, so that each can point at the other's rows."""

    table: Spreadsheet
    data: Worksheet
    sources: Worksheet
    marks: set[str]
    """It adds the groundings that it meets."""

    def write(self) -> Iterator[None]:
        """Pauses after each line."""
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
            yield
        data.end_table()
        self.sources.end_table()

    def fact(self, at: int, column: SheetColumn, values: list[Value], record: str) -> None:
        marks = {value.grounding for value in values}
        self.marks |= marks
        cell = sheet.joined(values) or ("Withheld" if "withheld" in marks else "")
        if values and fits(str(cell)):  # LibreOffice never wraps a link, and would cut it off.
            # A cell holds only one link.
            if any(value.sources[:1] != values[0].sources[:1] for value in values[1:]):
                self.data.link_to_next_row(at, self.sources)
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
            sources.put(0, Number(str(self.data.row)))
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
