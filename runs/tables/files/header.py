"""Finds the separator, the sheet and the header under any title.

The names that the caller expects settle it. Without them, the shape of the first rows does.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice, zip_longest
from statistics import median_low

from runs.research import placeholders
from runs.tables.files.limits import HEADER_WITHIN, MAX_COLUMNS, TableError
from runs.tables.files.lines import Line, Reading, is_figure, tidy

# Nothing but its words tells the top of a single column from the first name in it.
_USUAL_HEADING = re.compile(
    r"(?:(?:account|address|brand|business|city|cities|client|code|company|companies|competitor"
    r"|contact|country|countries|customer|domain|drug|email|employer|entity|entities|firm|firma"
    r"|full|fund|id|industry|institution|investor|isin|item|keyword|lead|legal|list|location"
    r"|market|name|naam|navn|nom|nombre|nome|of|org|organi[sz]ation|partner|people|person|place"
    r"|portfolio|product|project|prospect|query|question|region|school|sector|startup|state"
    r"|subject|supplier|symbol|target(?= )|ticker|title|tool|topic|university|url|vendor|website"
    r"|bedrijf|empresa|entreprise|société|azienda|unternehmen)(?:e?s)?(?:\W+|$)){1,3}"
)


@dataclass(frozen=True, slots=True)
class Header:
    line: Line
    reading: Reading
    top: list[Line]
    """The file's first lines, of which this is one."""
    rest: Iterator[Line]
    at: int
    named: int
    """How many of the expected names it has."""
    rank: tuple[int, ...]

    def below(self) -> Iterator[Line]:
        return chain(self.top[self.at + 1 :], self.rest)


def find(readings: list[Reading], needed: set[str], hoped: set[str]) -> Header:
    candidates, failures = list[Header](), list[TableError]()
    for order, reading in enumerate(readings):
        rest, top = tidy(reading.lines), list[Line]()
        try:
            top.extend(islice(rest, HEADER_WITHIN))
        except TableError as error:  # Perhaps only because this is the wrong separator.
            failures.append(error)
            rest = _failing(error)
        unsplit = 0 if reading.sheet else sum(len(line.filled) < 2 for line in top)
        for at, line in enumerate(top):
            names = set(keys(line.cells))
            named = len(names & (needed | hoped))
            if reading.is_doubtful and not named and not is_usual(line):
                continue
            under = top[at + 1 :]
            is_table = len(line.filled) > 1 and (
                not at or bool(named and not under) or any(len(row.cells) > 1 for row in under)
            )
            # What matters most comes first. Of equals, the highest line wins.
            rank = (
                len(names & needed),
                named,
                bool(under),
                is_table or not reading.sheet or is_usual(line),  # Not a cover sheet.
                -order if reading.sheet else 0,
                is_table,
                -unsplit * is_table,
                -order * is_table,
                _is_wide_enough(line, under),
                not is_table and (not at or _follows_gap(top, at)) and is_usual(line),
            )
            candidates.append(Header(line, reading, top, rest, at, named, rank))
    if not candidates:
        raise failures[0] if failures else TableError("There are no rows to read.")
    best = max(candidates, key=lambda candidate: (candidate.rank, -candidate.at))
    for other in candidates:
        if other.top is best.top and (_is_rival(other, best, needed) or _heads(other, best)):
            first, second = sorted([best.line.number, other.line.number])
            raise TableError(
                f"Line {first} and line {second} could both be the header. Remove what is "
                "above the header, or give the column a name that no other cell has."
            )
    return _with_second_tier(best)


def keys(cells: list[str]) -> list[str]:
    return [placeholders.key(cell[:200]) for cell in cells[: MAX_COLUMNS + 1]]


def is_usual(line: Line) -> bool:
    """Whether it has a heading that many tables have."""
    return any(_USUAL_HEADING.fullmatch(key) for key in keys(line.cells))


def _is_wide_enough(line: Line, under: list[Line]) -> bool:
    """A title is narrower than the rows. A header may leave the last column without a name."""
    if not under:
        return True
    if len(under[0].filled) > len(line.filled) and is_usual(under[0]) and not is_usual(line):
        return False  # Labels over groups of columns.
    missing = median_low(len(row.cells) for row in under) - len(line.cells)
    is_words = not any(is_figure(cell) or cell.endswith(":") for cell in line.cells)
    touches_rows = under[0].number == line.number + 1
    # In a workbook, a gap sets notes apart from the table.
    is_noted = under[0].cells[len(line.cells) : len(line.cells) + 1] == [""]
    return missing <= 0 or (
        len(line.filled) > 1 and is_words and touches_rows and (missing == 1 or is_noted)
    )


def _follows_gap(top: list[Line], at: int) -> bool:
    return at < len(top) and top[at].number > top[at - 1].number + 1


def _is_rival(other: Header, best: Header, needed: set[str]) -> bool:
    """A cell that happens to hold a column's name does not make its row a header."""
    ours, theirs = keys(best.line.cells), keys(other.line.cells)
    if not best.rank[0] or other.rank != best.rank or ours == theirs or other.line.continues:
        return False
    is_in_place = all(ours.index(key) == theirs.index(key) for key in needed & {*ours} & {*theirs})
    stands_apart = _follows_gap(best.top, best.at + 1) and not _follows_gap(best.top, other.at + 1)
    return is_in_place or (stands_apart and _follows_gap(best.top, other.at))


def _heads(other: Header, best: Header) -> bool:
    """Whether the best header may be only a row of a table that lacks the expected column."""
    above = best.top[other.at : best.at]
    return (
        len(above) > 1
        and best.line.number - other.line.number == len(above)
        and all(len(line.filled) == len(best.line.filled) > 1 for line in above)
        and is_usual(other.line)
    )


def _with_second_tier(header: Header) -> Header:
    """A header merged over two rows has its finer names in the lower one."""
    lower = header.top[header.at + 1 : header.at + 2]
    if not lower or not lower[0].continues:
        return header
    pairs = zip_longest(lower[0].cells, header.line.cells, fillvalue="")
    line = replace(header.line, cells=[fine or coarse for fine, coarse in pairs])
    return replace(header, line=line, at=header.at + 1)


def _failing(error: TableError) -> Iterator[Line]:
    yield from ()
    raise error
