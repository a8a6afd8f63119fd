"""One sheet of a workbook. Every cell is typed here, so none can turn into a formula."""

import functools
import re
from collections.abc import Container, Sequence
from typing import Any

from markdown_it.common.normalize_url import normalizeLink

from runs.exactjson import Number
from runs.results import links
from runs.sharing.exports.cover import printable
from runs.sharing.exports.sheet import CellContent, Formatted, Link

# Excel's own limits.
MAX_CELL_LENGTH = 32_767
MAX_URL_LENGTH = 2_079
MAX_LINKS = 65_000
MAX_COLUMNS = 16_384
MAX_ROWS = 1_048_576

MIN_WIDTH, MAX_WIDTH = 8, 64
LINE_HEIGHT = 15
MAX_LINES = 10  # A whole report would make its row taller than the screen.
STYLES: dict[str, dict[str, Any]] = {
    "header": {"bold": True, "bottom": 1, "bg_color": "#EFEEFC"},
    "right header": {
        "bold": True,
        "bottom": 1,
        "bg_color": "#EFEEFC",
        "align": "right",
        "indent": 2,
    },
    "bold": {"bold": True},
    "left": {"align": "left", "indent": 1},
    "link": {"font_color": "#4F46C8", "underline": 1},
    "corrected": {"italic": True, "bg_color": "#FFF3C4"},
    "withheld": {"italic": True, "bg_color": "#EDEDF0", "font_color": "#5C5C6B"},
}
_EXACT = re.compile(r"-?([0-9]+)(?:\.([0-9]+))?")


class TooLarge(ValueError):
    pass


class Worksheet:
    """Written from the top down, because a finished row leaves memory."""

    def __init__(self, book: Any, name: str) -> None:
        self.book, self.sheet = book, book.add_worksheet(name)
        self.row, self.lines, self.links = 0, 1, 0
        self.widths: dict[int, int] = {}
        self.format = functools.cache(self._format)
        self.sheet.set_landscape()
        self.sheet.fit_to_pages(1, 0)

    def start_table(self, header: Sequence[CellContent], numeric: Container[int] = ()) -> None:
        if len(header) > MAX_COLUMNS:
            raise TooLarge(f"Excel holds {MAX_COLUMNS:,} columns. Export CSV instead.")
        self.sheet.freeze_panes(1, 0)
        self.sheet.repeat_rows(0)
        for column, name in enumerate(header):
            self.put(column, name, "right header" if column in numeric else "header")
        self.end_row()
        # With room for the filter's button.
        self.widths = {column: len(str(name)) + 3 for column, name in enumerate(header)}

    def end_table(self) -> None:
        self.sheet.autofilter(0, 0, self.row - 1, max(self.widths, default=0))
        for column, width in self.widths.items():
            self.sheet.set_column(column, column, min(max(width + 3, MIN_WIDTH), MAX_WIDTH))

    def add(self, cells: Sequence[CellContent], style: str = "") -> None:
        for column, cell in enumerate(cells):
            is_linked = isinstance(cell, Link) and self.link(column, cell.url)
            self.put(column, cell, "link" if is_linked else style)
        self.end_row()

    def end_row(self) -> None:
        if self.row >= MAX_ROWS:
            raise TooLarge(f"Excel holds {MAX_ROWS:,} lines. Filter the table, or export CSV.")
        if self.lines > 1:  # Not every program fits a row to its wrapped text.
            self.sheet.set_row(self.row, LINE_HEIGHT * self.lines)
        self.row, self.lines = self.row + 1, 1

    def put(self, column: int, cell: CellContent, style: str = "", is_amount: bool = False) -> None:
        if not (text := printable(str(cell))):
            return
        if len(text) > MAX_CELL_LENGTH:
            text = f"{text[: MAX_CELL_LENGTH - 40]}… (cut: the JSON export has it all)"
        width = len(text)
        digits = _EXACT.fullmatch(text) if isinstance(cell, Number) else None
        if isinstance(cell, Formatted):
            shape = printable(cell.excel_format)
            self.sheet.write_number(self.row, column, cell.number, self.format(style, shape))
        elif digits and len(digits[1] + (digits[2] or "")) <= 15:
            shape = ("#,##0" if is_amount else "0") + (
                f".{'0' * len(digits[2])}" if digits[2] else ""
            )
            self.sheet.write_number(self.row, column, float(text), self.format(style, shape))
            width += len(digits[1]) // 3
        else:
            if text.startswith("<r>") and text.endswith("</r>"):
                text += " "  # xlsxwriter would take it for rich text, and write it as raw XML.
            wraps = "\n" in text or (not fits(text) and style != "link")
            if wraps:
                lines = sum(len(line) // (MAX_WIDTH - 2) + 1 for line in text.split("\n"))
                self.lines = min(max(self.lines, lines), MAX_LINES)
            self.sheet.write_string(self.row, column, text, self.format(style, "General", wraps))
        self.widths[column] = max(self.widths.get(column, 0), width)

    def link(self, column: int, url: str) -> bool:
        """Call it before `put`, which then replaces the address that the cell would show."""
        return self._link(column, _escaped(url))

    def link_to_row(self, column: int, other: "Worksheet", row: int) -> bool:
        return self._link(column, f"internal:{other.sheet.name}!A{row + 1}")

    def _link(self, column: int, target: str) -> bool:
        if not target or self.links >= MAX_LINKS:
            return False
        self.links += 1
        self.sheet.write_url(self.row, column, target, self.format(""), "")
        return True

    def _format(self, style: str, shape: str = "General", wraps: bool = False) -> Any:
        # The indent keeps text clear of a number on its left.
        plain = {"valign": "top", "num_format": shape, "text_wrap": wraps}
        plain |= {"align": "left", "indent": 1} if shape == "General" else {}
        return self.book.add_format(plain | STYLES.get(style, {}))


def fits(text: str) -> bool:
    """On one line of the widest column."""
    return len(text) <= MAX_WIDTH - 3 and "\n" not in text


@functools.lru_cache(256)
def _escaped(url: str) -> str:
    """Empty if Excel cannot link to it. The limit is on the escaped form, which is longer."""
    if len(url) > MAX_URL_LENGTH or not links.is_web(url):
        return ""
    escaped = normalizeLink(url[:5].lower() + url[5:])
    return escaped if len(escaped) <= MAX_URL_LENGTH else ""
