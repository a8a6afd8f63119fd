"""Excel workbooks, with each cell as a person would write it."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time, timedelta
from decimal import Decimal
from typing import Any

import openpyxl

from runs.tables.limits import MAX_COLUMNS, MAX_UNPACKED_BYTES, Line, TableError

LAST_ROW = 1_048_576
MAX_SHEETS = 50

# It warns of every feature that it skips, such as data validation. We read only values.
warnings.filterwarnings("ignore", module="openpyxl")


def readings(data: bytes) -> list[Iterator[Line]]:
    """The rows of each visible sheet."""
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
    return [
        _rows(sheet) for sheet in book.worksheets[:MAX_SHEETS] if sheet.sheet_state == "visible"
    ]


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
        return f"{value:%Y-%m-%d %H:%M:%S}".removesuffix(":00").removesuffix(" 00:00")
    if isinstance(value, time | timedelta):
        return re.sub(r":00$", "", str(value))
    # Excel writes some characters, such as a carriage return, as _x000D_.
    return re.sub(r"_x00[01][0-9A-F]_", "", str(value))


def _number(value: float, shape: str) -> str:
    # Excel holds 15 digits. What a float shows beyond them is noise.
    number = Decimal(value) if isinstance(value, int) else Decimal(f"{value:.15g}")
    if "%" in re.sub(r'"[^"]*"|\\.', "", shape):
        return f"{(number * 100).normalize():f}%"
    if re.fullmatch("0+", shape) and number == number.to_integral_value():
        return f"{int(number):0{len(shape)}d}"  # Such as a postal code, shown as 00000.
    return f"{number:f}"
