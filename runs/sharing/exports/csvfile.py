"""CSV that a spreadsheet opens without running or rounding anything."""

import codecs
import re
from collections.abc import Iterable, Iterator, Sequence

from runs.exactjson import Number
from runs.sharing.exports.sheet import CellContent

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r]")
_PLAIN_NUMBER = re.compile(r"-[0-9]+(\.[0-9]+)?")
# A spreadsheet keeps 15 digits, drops leading zeros, and takes the code 12E3 for 12000.
_LOSES_DIGITS = re.compile(r"-?[0-9]{16,}|0[0-9]+|[0-9]+E[0-9]+")


def write(grid: Iterable[Sequence[CellContent]]) -> Iterator[bytes]:
    yield codecs.BOM_UTF8  # Excel needs it to read accents.
    for row in grid:
        line = ",".join([_quoted(_safe(cell)) for cell in row]) or '""' * len(row)
        yield f"{line}\r\n".encode()


def _quoted(text: str) -> str:
    """As `csv.writer` would, which takes as long over a report as all the rest of its export."""
    if "," in text or '"' in text or "\n" in text or "\r" in text:
        return '"' + text.replace('"', '""') + '"'
    return text


def _safe(cell: CellContent) -> str:
    text = str(cell)
    is_number = isinstance(cell, Number) or _PLAIN_NUMBER.fullmatch(text)
    if _LOSES_DIGITS.fullmatch(text) or (_FORMULA.match(text) and not is_number):
        return f"'{text}"
    return text
