"""CSV that a spreadsheet opens without running or rounding anything."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from runs.exactjson import Number
from runs.sharing.exports.sheet import Cell

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_PLAIN_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")
# A spreadsheet keeps 15 digits, drops leading zeros, and takes the code 12E3 for 12000.
_LOSES_DIGITS = re.compile(r"-?[0-9]{16,}|0[0-9]+|[0-9]+E[0-9]+")


def write(grid: Iterable[Sequence[Cell]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows([_safe(cell) for cell in row] for row in grid)
    return text.getvalue().encode("utf-8-sig")  # Excel needs the BOM to read accents.


def _safe(cell: Cell) -> str:
    text = str(cell)
    is_number = isinstance(cell, Number) or _PLAIN_NUMBER.fullmatch(text)
    if _LOSES_DIGITS.fullmatch(text) or (_FORMULA.match(text) and not is_number):
        return f"'{text}"
    return text
