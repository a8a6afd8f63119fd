"""A file of rows as people really save it, made into a clean table."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from runs.research import placeholders
from runs.tables.files import closing, delimited, header, markdown
from runs.tables.files.limits import MAX_BYTES, MAX_COLUMNS, MAX_ROWS, TableError
from runs.tables.files.lines import Line, Reading

HIDDEN = "hidden in the workbook"
UNSAVED = "a formula with no saved result"
RECALCULATE = "Open the file in Excel, save it, and try again."
_TOO_LONG = f"The file has more than {MAX_ROWS:,} rows. Split it."
_TOO_WIDE = f"The file has more than {MAX_COLUMNS} columns. Remove some."
# An amount or an address. A year may well be a heading.
_NEVER_A_HEADING = re.compile(
    r"(?!(?:19|20)\d\d$)[-$€£]?\d[\d,.]*%?|https?://\S+|[\w.@-]+\.(?:com|org|net|io)"
)


@dataclass(frozen=True, slots=True)
class SheetRow:
    line: int
    cells: list[str]
    """As shown, one for each column."""
    typed: dict[int, tuple[float, str]]
    """By column, a workbook's number or date serial with its format, to write it back."""


@dataclass(frozen=True, slots=True)
class SetAside:
    line: int
    cells: list[str]
    reason: str
    is_closing: bool


@dataclass(frozen=True, slots=True)
class Sheet:
    columns: list[str]
    rows: list[SheetRow]
    set_aside: list[SetAside]
    origin: str
    """Where the header was found, in words."""


class MissingHeader(TableError):
    def __init__(self, header: str, first: str) -> None:
        super().__init__(
            f"The header line is missing: the rows begin with “{first[:60]}”. "
            f"Put “{header}” on a line above them, or in its place if that is the header."
        )
        self.header = header


def read(
    data: bytes, template: str = "", known: Sequence[str] = (), keep_closing: bool = False
) -> Sheet:
    """`known` are the columns of a table that the rows will join. Only its first is required."""
    needed = set(header.keys([*placeholders.braced(template), *known[:1]]))
    found = header.find(_readings(data), needed, set(header.keys([*known])) - {""})
    if not found.named and not header.is_usual(found.line):
        found = _without_header(found, template, known)
    names = [" ".join(name.split()) for name in found.line.cells]
    if found.line.unsaved:
        raise TableError(f"Line {found.line.number} has {UNSAVED}. {RECALCULATE}")
    _check_names(names, template, known)
    lines = _lines(found)
    if len(names) == 1:
        markdown.remove_bullets(lines)
    closers = closing.reasons([line for line in lines if not line.is_hidden], len(names))
    if not found.reading.sheet:
        _fit_to_header(lines, found, closers)
    left_out = {} if keep_closing else closers
    return _sheet(found, names, lines, left_out, needed)


def _readings(data: bytes) -> list[Reading]:
    if len(data) > MAX_BYTES:
        raise TableError(f"The file is larger than {MAX_BYTES // 10**6} MB. Split it.")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise TableError("This is an old or password-protected workbook. Save it as plain .xlsx.")
    if not data.startswith(b"PK\x03\x04"):
        return delimited.readings(data)
    from runs.tables.files import workbook  # Large, and most processes never need it.

    return workbook.readings(data)


def _without_header(found: header.Header, template: str, known: Sequence[str]) -> header.Header:
    """The top row has no name that we expect, so it may be the first of the rows."""
    cells, wanted = found.line.cells, placeholders.names(template)
    is_list = len(found.line.filled) == 1
    if known and is_list:
        return replace(found, line=Line(0, [*cells[:-1], known[0]]), at=-1)
    # A line can be put on top of text only.
    if not found.reading.separator or found.at:
        return found
    if is_list and (len(wanted) == 1 or not template):
        raise MissingHeader(wanted[0] if wanted else "Name", cells[-1])
    if any(map(_NEVER_A_HEADING.fullmatch, cells)) and len(wanted) <= len(cells):
        names = [*known] or wanted or ["Name"]
        names += [f"Column {at + 1}" for at in range(len(names), len(cells))]
        raise MissingHeader(found.reading.separator.join(names[: len(cells)]), cells[0])
    return found


def _check_names(names: list[str], template: str, known: Sequence[str]) -> None:
    if len(names) > MAX_COLUMNS:
        raise TableError(_TOO_WIDE)
    counts = Counter(filter(None, header.keys(names)))
    columns = ", ".join(f"{{{name[:60]}}}" for name in names if name)
    for name in [*known[:1], *placeholders.names(template)]:
        if header.keys([name])[0] not in counts:
            raise TableError(f"There is no column for {{{name}}}. The columns are {columns}.")
    used = [name for name in placeholders.braced(template) if placeholders.key(name) in counts]
    if template and not used:
        raise TableError(f"Put a column’s name in the question. The columns are {columns}.")
    for name in [*used, *known]:
        if counts[placeholders.key(name)] > 1:
            raise TableError(f"Two columns are called {{{name}}}. Rename one.")


def _lines(found: header.Header) -> list[Line]:
    if found.reading.length - (found.at + 1) > MAX_ROWS:
        raise TableError(_TOO_LONG)
    keys, lines = header.keys(found.line.cells), list[Line]()
    for line in found.below():
        # Files that were joined repeat their header.
        if header.keys(line.cells[:1]) != keys[:1] or header.keys(line.cells) != keys:
            lines.append(line)
        if len(lines) > MAX_ROWS:
            raise TableError(_TOO_LONG)
    if not lines:
        raise TableError("There are no rows under the header.")
    return lines


def _fit_to_header(lines: list[Line], found: header.Header, closers: dict[int, str]) -> None:
    """In text, a cell too many means that a separator has split one, and shifted the rest."""
    width = len(found.line.cells)
    for line in lines:
        if len(line.cells) <= width:
            continue
        if line.number not in closers:
            raise TableError(
                f"Line {line.number} has {len(line.cells)} cells, but the header on line "
                f"{found.line.number} has {width}. Name every column, and quote a cell that holds "
                "the separator."
            )
        line.cells[width - 1 :] = [", ".join(line.cells[width - 1 :])]


def _sheet(
    found: header.Header,
    names: list[str],
    lines: list[Line],
    left_out: dict[int, str],
    needed: set[str],
) -> Sheet:
    width = max(len(names), *(len(line.cells) for line in lines))
    if width > MAX_COLUMNS:
        raise TableError(_TOO_WIDE)
    for cells in (names, *(line.cells for line in lines)):
        cells += [""] * (width - len(cells))
    kept = [at for at in range(width) if names[at] or any(line.cells[at] for line in lines)]
    columns = _distinct([names[at] or f"Column {at + 1}" for at in kept])
    rows, set_aside, unsaved = list[SheetRow](), list[SetAside](), dict[int, int]()
    for line in lines:
        cells = [line.cells[at] for at in kept]
        if reason := HIDDEN if line.is_hidden else left_out.get(line.number):
            set_aside.append(SetAside(line.number, cells, reason, not line.is_hidden))
            continue
        typed = {to: line.typed[at] for to, at in enumerate(kept) if at in line.typed}
        rows.append(SheetRow(line.number, cells, typed))
        for at in line.unsaved:
            unsaved.setdefault(at, line.number)
    origin = _origin(found)
    for at, name in zip(kept, columns, strict=True):
        if at in unsaved:
            problem = f"“{name}” has {UNSAVED} on line {unsaved[at]}"
            if placeholders.key(name) in needed or (not needed and at == kept[0]):
                raise TableError(f"{problem}. {RECALCULATE}")
            origin += f" {problem}, so such cells are empty."
    return Sheet(columns, rows, set_aside, origin)


def _distinct(names: list[str]) -> list[str]:
    seen, distinct = Counter[str](), []
    for name, key in zip(names, header.keys(names), strict=True):
        seen[key] += 1
        distinct.append(name if seen[key] == 1 else f"{name} ({seen[key]})")
    return distinct


def _origin(found: header.Header) -> str:
    sheet = f" of the sheet “{found.reading.sheet}”" if found.reading.sheet else ""
    if not found.line.number:
        return f"There is no header, so every line{sheet} is read as a name."
    return f"The header is line {found.line.number}{sheet}."
