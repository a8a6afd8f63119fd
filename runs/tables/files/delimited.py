"""CSV, TSV and pasted rows."""

import csv
import io
import re
from collections.abc import Iterator

from runs.tables.files.limits import Line, Reading, TableError

SAVE_AS = "Save it as “CSV UTF-8” or as an Excel workbook (.xlsx), and try again."
# The first stands for no separator: in a list of one column, "Acme, Inc." is one cell.
SEPARATORS = "\x1f\t,;|"
# What an earlier program left of a letter that it read in the wrong encoding.
_GARBLED = re.compile("\ufffd|Ã[\xa1-\xbf]|â€")
_SEP_LINE = re.compile(r'"?sep=(.)"?[^\w\r\n]*(?=[\r\n])', re.IGNORECASE)


def readings(data: bytes) -> list[Reading]:
    """The file's rows under each separator that it might use."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise TableError(f"The file is not UTF-8 text (see line {line}). {SAVE_AS}") from None
    if "\0" in text:
        raise TableError(f"The file is not UTF-8 text: it holds zero bytes. {SAVE_AS}")
    if garbled := _GARBLED.search(text):
        line = text.count("\n", 0, garbled.start()) + 1
        raise TableError(
            f"Line {line} has “{garbled[0]}” where a letter was lost. Export the file again from "
            "where it came from, as UTF-8."
        )
    if (declared := _SEP_LINE.match(text)) and declared[1] not in '"\r':
        return [Reading(_rows(text[declared.end() :], declared[1]))]
    return [Reading(_rows(text, separator)) for separator in SEPARATORS]


def _rows(text: str, separator: str) -> Iterator[Line]:
    lines = io.StringIO(text, newline=None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            if separator == "\t" and any("\t" in cell and "\n" in cell for cell in cells):
                raise csv.Error("a stray quotation mark has swallowed rows")
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if "field larger" in str(error):
            raise TableError(f"Line {line} has a cell that is far too long.") from None
        raise TableError(
            f'Line {line} has a quotation mark (") that is not closed, or text after one that is. '
            "Remove it, or use an Excel workbook (.xlsx)."
        ) from None
