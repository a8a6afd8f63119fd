"""CSV, TSV and pasted rows."""

import csv
import io
import re
from collections.abc import Iterator

from runs.tables.files import markdown
from runs.tables.files.limits import HEADER_WITHIN, TableError
from runs.tables.files.lines import Line, Reading

SAVE_AS = "Save it as “CSV UTF-8” or as an Excel workbook (.xlsx), and try again."
# The first stands for no separator: in a list of one column, "Acme, Inc." is one cell.
# The comma is last because it is the likeliest to be part of a cell.
SEPARATORS = "\x1f\t;|,"
_SEP_LINE = re.compile(r'"?sep=([^"\n])"?\W*', re.IGNORECASE)
_LEGAL_FORM = re.compile(r", (?:inc|llc|llp|l\.?p|ltd|plc|corp|co|s\.?a|jr)\b", re.IGNORECASE)


def readings(data: bytes) -> list[Reading]:
    """The file's rows under each separator that it might use."""
    try:
        decoded = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise TableError(f"The file is not UTF-8 text (see line {line}). {SAVE_AS}") from None
    if "\0" in decoded:
        raise TableError(f"The file is not UTF-8 text: it holds zero bytes. {SAVE_AS}")
    text = markdown.unfenced(io.StringIO(decoded, newline=None).readlines())
    if table := markdown.tables(text):
        return [Reading(iter(table))]
    if text and (declared := _SEP_LINE.fullmatch(text[0])):
        return [Reading(_rows(["\n", *text[1:]], declared[1]), declared[1])]
    return [Reading(_rows(text, s), s, s == "," and _is_prose(text)) for s in SEPARATORS]


def _is_prose(text: list[str]) -> bool:
    """Whether the commas are those of names, such as “Acme, Inc.”"""
    top = [line for line in text[:HEADER_WITHIN] if line.strip()]
    return all(line.count(",") == line.count(", ") for line in top) and any(
        "," not in line or _LEGAL_FORM.search(line) for line in top
    )


def _rows(text: list[str], separator: str) -> Iterator[Line]:
    reader = csv.reader(text, delimiter=separator, skipinitialspace=True, strict=True)
    while (at := reader.line_num) < len(text):
        try:
            cells = next(reader)
        except csv.Error as error:
            if "field larger" in str(error) or len(text[at]) > csv.field_size_limit():
                raise TableError(f"Line {at + 1} has a cell that is far too long.") from None
            if reader.line_num > at + 1 or text[at].count('"') % 2:
                raise _unclosed(at + 1) from None
            # Text after a closing mark, as in "Big" Joe Ltd. Excel reads it this way too.
            cells = next(csv.reader([text[at]], delimiter=separator, skipinitialspace=True))
        if separator == "\t" and any("\t" in cell and "\n" in cell for cell in cells):
            raise _unclosed(at + 1)  # It has swallowed the rows up to another stray mark.
        yield Line(at + 1, cells)


def _unclosed(line: int) -> TableError:
    return TableError(
        f'Line {line} has a quotation mark (") that is not closed. '
        "Remove it, or use an Excel workbook (.xlsx)."
    )
