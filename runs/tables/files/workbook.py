"""Excel workbooks, with each cell as a person would write it."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

import openpyxl

from runs.tables.files.limits import MAX_COLUMNS, MAX_UNPACKED_BYTES, Line, Reading, TableError

LAST_ROW = 1_048_576
MAX_SHEETS = 50
_HIDDEN_ROW = re.compile(rb'<row [^<>]*hidden="(?:1|true)"[^<>]*>')

# It warns of every feature that it skips, such as data validation. We read only values.
warnings.filterwarnings("ignore", module="openpyxl")


def readings(data: bytes) -> list[Reading]:
    """The rows of each visible sheet, starting with the one that was open."""
    with _explaining():
        # `zipfile` reads no further than the sizes declared here.
        if (
            sum(f.file_size for f in zipfile.ZipFile(io.BytesIO(data)).filelist)
            > MAX_UNPACKED_BYTES
        ):
            raise TableError(
                f"The workbook unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB. "
                "Copy the rows that you need into a new one."
            )
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        sheets.sort(key=lambda sheet: sheet is not book.active)
        return [Reading(_rows(s), s.title, _hidden_rows(s)) for s in sheets[:MAX_SHEETS]]


def _hidden_rows(sheet: Any) -> set[int]:
    """Rows that a filter left out. In its fast mode openpyxl does not tell."""
    with sheet._get_source() as xml:
        tags = _HIDDEN_ROW.findall(xml.read())
    return {int(number) for tag in tags for number in re.findall(rb' r="([0-9]+)"', tag)}


@contextmanager
def _explaining() -> Iterator[None]:
    try:
        yield
    except TableError:
        raise
    except Exception:  # A damaged file can fail anywhere inside the library.
        raise TableError("The file is damaged, or not a workbook. Save it as .xlsx.") from None


def _rows(sheet: Any) -> Iterator[Line]:
    with _explaining():
        sheet.reset_dimensions()  # Programs often declare them wrongly.
        for number, cells in zip(range(1, LAST_ROW + 1), sheet.iter_rows(), strict=False):
            # One cell beyond the limit is enough for the caller to refuse the row.
            beyond = ["…" for cell in cells[MAX_COLUMNS:] if cell.value is not None]
            yield number, [*map(_text, cells[:MAX_COLUMNS]), *beyond[:1]]


def _text(cell: Any) -> str:
    value = cell.value
    if value is None or cell.data_type == "e":  # An error such as #N/A is no value.
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, cell.number_format or "")
    if isinstance(value, datetime):
        if re.fullmatch(r"[^dh]*mmm[^dh]*y[^dh]*", cell.number_format.lower()):
            return f"{value:%B %Y}"
        return f"{value:%Y-%m-%d %H:%M:%S}".removesuffix(":00").removesuffix(" 00:00")
    if isinstance(value, time | timedelta):
        return re.sub(r":00$", "", str(value))
    # Excel writes some characters, such as a carriage return, as _x000D_.
    return re.sub(r"_x00[01][0-9A-F]_", "", str(value))


def _number(value: float, shape: str) -> str:
    # Excel holds 15 digits. What a float shows beyond them is noise.
    number = Decimal(value) if isinstance(value, int) else Decimal(f"{value:.15g}")
    mask = re.sub(r'["\\]', "", shape)
    if re.fullmatch("0[0 -]*", mask) and number >= 0 and number == number.to_integral_value():
        # Such as a postal code, shown as 00000-0000.
        digits = list(f"{int(number):0{mask.count('0')}d}")
        shown = [digits.pop() if mark == "0" else mark for mark in reversed(mask)]
        return "".join([*digits, *reversed(shown)])
    shape = re.sub(r'"[^"]*"|\\.|\[[^]]*\]', "", shape).partition(";")[0]
    unit = "%" if "%" in shape else ""
    number *= 100 if unit else 1
    if (places := re.search(r"\.([0#]{1,12})(?![0#Ee,])", shape)) and abs(number) < 10**15:
        number = number.quantize(Decimal(10) ** -len(places[1]), ROUND_HALF_UP)
    text = f"{number:f}"
    return (text.rstrip("0").rstrip(".") if "." in text else text) + unit
