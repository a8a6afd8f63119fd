"""The sheets of an Excel workbook, with each cell as Excel shows it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from xml.etree.ElementTree import Element

from openpyxl.utils import column_index_from_string
from openpyxl.utils.datetime import from_ISO8601, to_excel

from runs.tables.files import formats
from runs.tables.files.archive import Archive, elements, text
from runs.tables.files.limits import MAX_COLUMNS, TableError
from runs.tables.files.lines import Line, Reading

MAX_SHEETS = 50
DAYS_TO_1904 = 1462
_MERGE = re.compile(rb'mergeCell ref="([A-Z]{1,3})([0-9]{1,7}):[A-Z]{1,3}([0-9]{1,7})"')
_VALUE = re.compile(rb"<(?:\w+:)?[vt](?: [^<>/]*)?>[^<]")


def readings(data: bytes) -> list[Reading]:
    """The rows of each visible sheet, starting with the one that was open."""
    with _explaining():
        book = Archive(data)
        sheets = [(book.read(p), name) for p, name in list(book.sheets().items())[:MAX_SHEETS]]
        return [Reading(_rows(book, xml), sheet=name, length=_length(xml)) for xml, name in sheets]


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except TableError:
        raise
    except Exception:  # A damaged file can fail anywhere in the archive or its XML.
        raise TableError("The file is damaged, or not a workbook. Save it as .xlsx.") from None


def _length(xml: bytes) -> int:
    """The rows that hold a value. Searching for them is far quicker than parsing."""
    count = at = 0
    while (value := _VALUE.search(xml, at)) and (at := xml.find(b"row>", value.end())) > 0:
        count += 1
    return count


def _rows(book: Archive, xml: bytes) -> Iterator[Line]:
    with _explaining():
        merges = defaultdict[int, list[tuple[int, int]]](list)
        for letters, first, last in _MERGE.findall(xml):
            merges[int(first)].append((_column(letters.decode()), int(last)))
        reaching, number = dict[int, tuple[Line, int]](), 0
        for row in elements(xml, "row"):
            number = int(row.get("r", number + 1))
            line = _line(book, row, number)
            reaching = {at: merge for at, merge in reaching.items() if merge[1] >= number}
            # A row with nothing of its own only makes the one above it taller.
            if any(line.cells):
                for at, (top, _) in sorted(reaching.items()):
                    _copy_down(top, line, at)
            reaching |= {at: (line, last) for at, last in merges.get(number, ())}
            yield line


def _copy_down(top: Line, line: Line, at: int) -> None:
    if at < len(top.cells) and top.cells[at]:
        line.continues |= not any(line.cells[:at])
        _put(line, at, top.cells[at])
    if at in top.typed:
        line.typed[at] = top.typed[at]
    if at in top.unsaved:
        line.unsaved += (at,)


def _line(book: Archive, row: Element, number: int) -> Line:
    line, at = Line(number, [], is_hidden=row.get("hidden") in ("1", "true")), -1
    namespace = row.tag.removesuffix("row")
    for cell in row:
        at = _column(cell.attrib["r"]) if "r" in cell.attrib else min(at + 1, MAX_COLUMNS)
        kind, value = cell.get("t", "n"), cell.findtext(namespace + "v")
        # Programs that cannot calculate leave no result, or a zero and a request to calculate.
        if cell.find(namespace + "f") is not None and (
            value is None
            or (not value and kind != "str")
            or (value == "0" and book.is_uncalculated)
        ):
            line.unsaved += (at,) if at not in line.unsaved else ()
        elif (inline := cell.find(namespace + "is")) is not None:
            _put(line, at, text(inline))
        elif not value or kind == "e":  # An error such as #N/A is no value.
            continue
        elif kind == "s":
            _put(line, at, book.string(int(value)))
        elif kind == "b":
            _put(line, at, "TRUE" if value in ("1", "true") else "FALSE")
        elif kind == "str":
            _put(line, at, value)
        else:
            shape = book.number_formats.get(cell.get("s", "0"), "General")
            line.typed[at] = typed = _number(book, kind, value, shape), shape
            _put(line, at, formats.show(*typed))
    return line


def _number(book: Archive, kind: str, value: str, shape: str) -> float:
    if kind == "d":
        return float(to_excel(from_ISO8601(value)))  # type: ignore[no-untyped-call]
    number = int(value) if value.isdecimal() else float(value)
    return number + DAYS_TO_1904 if book.counts_from_1904 and formats.is_date(shape) else number


def _column(reference: str) -> int:
    """One column beyond the limit is enough for the caller to refuse the row."""
    return min(column_index_from_string(reference.rstrip("0123456789")) - 1, MAX_COLUMNS)


def _put(line: Line, at: int, shown: str) -> None:
    line.cells += [""] * (at + 1 - len(line.cells))
    line.cells[at] = shown
