"""One sheet of a workbook. Every cell is typed here, so none can turn into a formula."""

import functools
import re
from collections.abc import Container, Sequence

from markdown_it.common.normalize_url import normalizeLink

from runs.exactjson import Number
from runs.results import links
from runs.sharing.exports.cover import printable
from runs.sharing.exports.sheet import CellContent, Formatted, Link
from runs.sharing.exports.xlsxfile import ExcelFile, column_name
from runs.sharing.exports.xlsxstyles import GENERAL

# Excel's own limits.
MAX_CELL_LENGTH = 32_767
MAX_URL_LENGTH = 2_079
MAX_LINKS = 65_000
MAX_COLUMNS = 16_384
MAX_ROWS = 1_048_576

MIN_WIDTH, MAX_WIDTH = 8, 64
LINE_HEIGHT = 15
MAX_LINES = 10  # A whole report would make its row taller than the screen.
MAX_SHARED_LENGTH = 500  # Longer texts seldom repeat, and would fill the memory.
_EXACT = re.compile(r"-?([0-9]+)(?:\.([0-9]+))?")
_NEEDS_NO_ESCAPE = re.compile(r"https?://[a-z0-9.-]{1,200}/[\w./?&=#~+,-]*", re.ASCII)
_column_name = functools.cache(column_name)


class TooLarge(ValueError):
    pass


class Worksheet:
    """Written from the top down and from left to right, because a finished row leaves memory."""

    def __init__(self, file: ExcelFile, name: str) -> None:
        self.file, self.name, self.page = file, name, file.add_page(name)
        self.row, self.lines, self.pages = 1, 1, 1
        self.cells: list[str] = []
        self.widths: dict[int, int] = {}
        self._shared_text = functools.lru_cache(1024)(self._text)

    def start_table(self, header: Sequence[CellContent], numeric: Container[int] = ()) -> None:
        if len(header) > MAX_COLUMNS:
            raise TooLarge(f"Excel holds {MAX_COLUMNS:,} columns. Export CSV instead.")
        self.header, self.numeric = header, numeric
        for column, name in enumerate(header):
            self.put(column, name, "right header" if column in numeric else "header")
        self.end_row()
        # With room for the filter's button.
        self.widths = {column: len(str(name)) + 3 for column, name in enumerate(header)}

    def end_table(self) -> None:
        self.page.table = column_name(max(self.widths, default=0)), self.row - 1
        for column, width in self.widths.items():
            self.page.widths[column] = min(max(width + 3, MIN_WIDTH), MAX_WIDTH)

    def add(self, cells: Sequence[CellContent], style: str = "") -> None:
        for column, cell in enumerate(cells):
            is_linked = isinstance(cell, Link) and self.link(column, cell.url)
            self.put(column, cell, "link" if is_linked else style)
        self.end_row()

    def end_row(self) -> None:
        # Not every program fits a row to its wrapped text.
        height = f' ht="{LINE_HEIGHT * self.lines}" customHeight="1"' if self.lines > 1 else ""
        self.page.rows.write(f'<row r="{self.row}"{height}>{"".join(self.cells)}</row>')
        self.row, self.lines, self.cells = self.row + 1, 1, []
        if self.row > MAX_ROWS:  # The download has begun, so it is too late to refuse.
            self.end_table()
            self.row, self.pages = 1, self.pages + 1
            self.page = self.file.add_page(f"{self.name} {self.pages}", after=self.page)
            self.start_table(self.header, self.numeric)

    def put(self, column: int, cell: CellContent, style: str = "", is_amount: bool = False) -> None:
        if not (text := str(cell)):
            return
        if not isinstance(cell, str) and (number := _number(cell, is_amount)):
            digits, shape, width = number
            content = f's="{self.file.styles[style, shape, False]}"><v>{digits}</v>'
        else:
            write = self._shared_text if len(text) <= MAX_SHARED_LENGTH else self._text
            content, width, lines = write(text, style)
            if lines > self.lines:
                self.lines = lines
        self.cells.append(f'<c r="{_column_name(column)}{self.row}" {content}</c>')
        if width > self.widths.get(column, 0):
            self.widths[column] = width

    def link(self, column: int, url: str) -> bool:
        address, _, place = _escaped(url).partition("#")
        return bool(address) and self._link(column, address, place)

    def link_to_next_row(self, column: int, other: "Worksheet") -> bool:
        return self._link(column, "", f"'{other.page.name}'!A{other.row}")

    def _link(self, column: int, address: str, place: str) -> bool:
        if has_room := self.page.link_count < MAX_LINKS:
            self.page.link(f"{_column_name(column)}{self.row}", address, place)
        return has_room

    def _text(self, text: str, style: str) -> tuple[str, int, int]:
        """What follows a cell's name, and how wide and how many lines high it is."""
        if len(text) > MAX_CELL_LENGTH:
            text = f"{text[: MAX_CELL_LENGTH - 40]}… (cut: the JSON export has it all)"
        lines, wraps = 1, "\n" in text or (not fits(text) and style != "link")
        if wraps:
            lines = sum(len(line) // (MAX_WIDTH - 2) + 1 for line in text.split("\n", MAX_LINES))
        look, number = self.file.styles[style, GENERAL, wraps], self.file.add_text(printable(text))
        return f's="{look}" t="s"><v>{number}</v>', len(text), min(lines, MAX_LINES)


def fits(text: str) -> bool:
    """On one line of the widest column."""
    return len(text) <= MAX_WIDTH - 3 and "\n" not in text


def _number(cell: CellContent, is_amount: bool) -> tuple[str, str, int] | None:
    """Its digits, format and width, if Excel can hold it exactly."""
    if isinstance(cell, Formatted):
        return repr(cell.number), cell.excel_format or GENERAL, len(cell.text)
    if not (isinstance(cell, Number) and (digits := _EXACT.fullmatch(cell.text))):
        return None
    whole, decimals = digits.groups("")
    if len(whole) + len(decimals) > 15:
        return None
    shape = ("#,##0" if is_amount else "0") + (decimals and f".{'0' * len(decimals)}")
    return cell.text, shape, len(cell.text) + len(whole) // 3


@functools.lru_cache(256)
def _escaped(url: str) -> str:
    """Empty if Excel cannot link to it. The limit is on the escaped form, which is longer."""
    if len(url) > MAX_URL_LENGTH or not links.is_web(url):
        return ""
    if _NEEDS_NO_ESCAPE.fullmatch(url):  # Most, and `normalizeLink` is slow.
        return url
    escaped = normalizeLink(url[:5].lower() + url[5:])
    return escaped if len(escaped) <= MAX_URL_LENGTH else ""
