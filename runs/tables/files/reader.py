"""A file of rows as people really save it, made into a clean table.

The question's placeholders say what the header looks like. That finds the separator, the sheet and
the header under any title, with no guessing.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain

from runs.research import placeholders
from runs.tables.files import delimited
from runs.tables.files.limits import (
    HEADER_WITHIN,
    MAX_BYTES,
    MAX_COLUMNS,
    MAX_ROWS,
    Line,
    Reading,
    TableError,
)

# Terminal colour codes too.
_CONTROL = re.compile("\x1b\\[[0-9;]*m|[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
_PADDING = re.compile(r"\A[\s\u200b\ufeff]+|(?<![\s\u200b\ufeff])[\s\u200b\ufeff]+\Z")


@dataclass(frozen=True, slots=True)
class Table:
    columns: list[str]
    lines: list[Line]
    origin: str
    """Where the header was found, in words."""
    hidden: Collection[int]


@dataclass(frozen=True, slots=True)
class _Candidate:
    rank: tuple[int, ...]
    reading: Reading
    header: Line
    below: Iterator[Line]


def read(data: bytes, template: str) -> Table:
    if len(data) > MAX_BYTES:
        raise TableError(f"The file is larger than {MAX_BYTES // 10**6} MB. Split it.")
    wanted = {placeholders.key(name) for name in placeholders.braced(template)}
    best = _find_header(data, wanted)
    header_line, header = best.header
    keys = _keys(header)
    if len(header) > MAX_COLUMNS:
        raise TableError(f"The file has more than {MAX_COLUMNS} columns. Remove some.")
    _check_placeholders(template, header, keys)
    lines: list[Line] = []
    for number, cells in best.below:
        if len(cells) > len(header):
            raise TableError(
                f"Line {number} has {len(cells)} cells, but the header on line {header_line} has "
                f"{len(header)}. Name every column, and quote a cell that holds the separator."
            )
        # Files that were joined repeat their header.
        if (
            len(cells) != len(header)
            or placeholders.key(cells[0]) != keys[0]
            or _keys(cells) != keys
        ):
            lines.append((number, cells + [""] * (len(header) - len(cells))))
        if len(lines) > MAX_ROWS:
            raise TableError(f"The file has more than {MAX_ROWS:,} rows. Split it.")
    if not lines:
        raise TableError("There are no rows under the header.")
    kept = [at for at, name in enumerate(header) if name or any(cells[at] for _, cells in lines)]
    sheet = best.reading.sheet
    return Table(
        [" ".join(header[at].split()) or f"Column {at + 1}" for at in kept],
        [(number, [cells[at] for at in kept]) for number, cells in lines],
        f"The header is line {header_line}{f' of the sheet “{sheet}”' if sheet else ''}.",
        best.reading.hidden,
    )


def _readings(data: bytes) -> list[Reading]:
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise TableError("This is an old or password-protected workbook. Save it as plain .xlsx.")
    if not data.startswith(b"PK\x03\x04"):
        return delimited.readings(data)
    from runs.tables.files import workbook  # Large, and most processes never need it.

    return workbook.readings(data)


def _find_header(data: bytes, wanted: set[str]) -> _Candidate:
    """The row that names the most placeholders, under the separator that splits it most."""
    candidates, failures = list[_Candidate](), list[TableError]()
    for order, reading in enumerate(_readings(data)):
        lines, top = _tidy(reading.lines), list[Line]()
        try:
            for _, line in zip(range(HEADER_WITHIN), lines, strict=False):
                top.append(line)
        except TableError as error:  # Perhaps only because this is the wrong separator.
            failures.append(error)
            lines = _failing(error)
        for at, (_, cells) in enumerate(top):
            named = len(wanted.intersection(_keys(cells)))
            # With no name to go by, a header is at least as wide as the rows under it.
            is_wide_enough = bool(named) or all(
                len(c) <= len(cells) for _, c in top[at + 1 : at + 3]
            )
            width = sum(map(bool, cells))
            rank = (named, -order if reading.sheet else 0, is_wide_enough, width > 1, -at, width)
            candidates.append(_Candidate(rank, reading, top[at], chain(top[at + 1 :], lines)))
    if not candidates:
        raise failures[0] if failures else TableError("There are no rows to read.")
    best = max(candidates, key=lambda candidate: candidate.rank)
    _refuse_ambiguous_header(best, candidates)
    return best


def _refuse_ambiguous_header(best: _Candidate, candidates: list[_Candidate]) -> None:
    line, cells = best.header
    for other in candidates:
        is_as_likely = best.rank[0] and other.rank[:4] == best.rank[:4] and other.header[0] != line
        if is_as_likely and _keys(other.header[1]) != _keys(cells):
            raise TableError(
                f"Line {line} and line {other.header[0]} could both be the header. Remove what is "
                "above the header, or give the column a name that no other cell has."
            )


def _keys(cells: list[str]) -> list[str]:
    return [placeholders.key(cell) for cell in cells[: MAX_COLUMNS + 1]]


def _failing(error: TableError) -> Iterator[Line]:
    yield from ()
    raise error


def _tidy(lines: Iterator[Line]) -> Iterator[Line]:
    """Without padding, empty cells at the end of a row, or empty rows."""
    for number, raw in lines:
        cells = [_PADDING.sub("", _CONTROL.sub(" ", cell)) for cell in raw]
        while cells and not cells[-1]:
            cells.pop()
        if (cells and cells[0].strip(",;|")) or len(cells) > 1:
            yield number, cells


def _check_placeholders(template: str, header: list[str], keys: list[str]) -> None:
    columns = ", ".join(f"{{{name[:60]}}}" for name in header if name)
    if unknown := [
        name for name in placeholders.names(template) if placeholders.key(name) not in keys
    ]:
        raise TableError(f"There is no column for {{{unknown[0]}}}. The columns are {columns}.")
    used = [
        name
        for name in placeholders.braced(template)
        if placeholders.key(name) in filter(None, keys)
    ]
    if not used:
        raise TableError(f"Put a column’s name in the question. The columns are {columns}.")
    for name in used:
        if keys.count(placeholders.key(name)) > 1:
            raise TableError(f"Two columns are called {{{name}}}. Rename one.")
