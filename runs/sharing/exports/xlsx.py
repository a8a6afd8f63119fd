"""An Excel workbook. Every cell is typed here, so none can turn into a formula."""

import functools
import io
import re
from collections.abc import Iterable
from typing import Any

import xlsxwriter

from runs.exactjson import Number
from runs.results import links
from runs.sharing.exports.cover import Cover, printable
from runs.sharing.exports.sheet import Cell, Links

# Excel's own limits.
MAX_CELL_LENGTH = 32_767
MAX_URL_LENGTH = 2_000
MAX_LINKS = 65_000
MAX_COLUMNS = 16_384
_EXACT = re.compile(r"-?([0-9]+)(?:\.([0-9]+))?")


class TooWide(ValueError):
    pass


def write(grid: Iterable[list[Cell]], cover: Cover) -> bytes:
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        rows = iter(grid)
        header = next(rows)
        if len(header) > MAX_COLUMNS:
            raise TooWide(f"Excel holds {MAX_COLUMNS:,} columns. Export CSV or JSON instead.")
        data = _Sheet(book, "Data")
        data.sheet.set_column(0, len(header) - 1, 26)
        data.sheet.set_landscape()
        data.sheet.freeze_panes(1, 0)
        data.add(header, bold=True, bottom=1, bg_color="#EFEEFC", text_wrap=True)
        for row in rows:
            data.add(row)
        data.sheet.autofilter(0, 0, data.rows - 1, len(header) - 1)

        about = _Sheet(book, "About")
        about.sheet.set_column(0, 0, 100)
        for line in (cover.question, cover.byline, *cover.caveats):
            about.add([line], text_wrap=True)
        about.add([Links([cover.link])])
    return file.getvalue()


class _Sheet:
    def __init__(self, book: Any, name: str) -> None:
        self.sheet, self.rows, self.links = book.add_worksheet(name), 0, 0
        self.style = functools.cache(lambda **style: book.add_format({"valign": "top", **style}))

    def add(self, cells: list[Cell], **style: Any) -> None:
        for column, cell in enumerate(cells):
            if cell != "":
                self._write(column, cell, style)
        self.rows += 1

    def _write(self, column: int, cell: Cell, style: dict[str, Any]) -> None:
        at = (self.rows, column)
        text = printable(" ".join(cell.urls) if isinstance(cell, Links) else str(cell))
        if len(text) > MAX_CELL_LENGTH:
            text = f"{text[: MAX_CELL_LENGTH - 40]}… (cut: the JSON export has it all)"
        digits = _EXACT.fullmatch(text) if isinstance(cell, Number) else None
        if digits and len(digits[1] + (digits[2] or "")) <= 15:
            shape = f"0.{'0' * len(digits[2])}" if digits[2] else "0"
            self.sheet.write_number(*at, float(text), self.style(num_format=shape))
            return
        if isinstance(cell, Links) and self._link(at, cell.urls[0]):
            style = {"font_color": "#4F46C8", "underline": 1}
        if text.startswith("<r>") and text.endswith("</r>"):
            text += " "  # xlsxwriter would take it for rich text, and write it as raw XML.
        self.sheet.write_string(*at, text, self.style(**style))

    def _link(self, at: tuple[int, int], url: str) -> bool:
        if self.links >= MAX_LINKS or len(url) > MAX_URL_LENGTH or not links.is_web(url):
            return False
        self.links += 1
        self.sheet.write_url(*at, printable(url[:8].lower() + url[8:]))
        return True
