"""What every kind of file is turned into, before its header is known."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from runs.tables.files.limits import MAX_TEXT, TableError

# Terminal colour codes too.
_CONTROL = re.compile("\x1b\\[[0-9;]*m|[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff]")
_PADDING = re.compile(r"\A[\s\u200b\ufeff]+|(?<![\s\u200b\ufeff])[\s\u200b\ufeff]+\Z")
# Separators alone, or a rule such as the one under a header.
_NO_CONTENT = re.compile(r"[,;|]*|(?=.*[-=_─]{3})[-=_─+:,;|\s]*")
_FIGURE = re.compile(r"\W*(?:[A-Z]{3} ?)?\d[\d\W]*(?:[A-Za-z]{1,3}\W*)?")


@dataclass(slots=True)
class Line:
    number: int
    """As the file's program shows it."""
    cells: list[str]
    typed: dict[int, tuple[float, str]] = field(default_factory=dict)
    unsaved: tuple[int, ...] = ()
    """The columns that hold a formula with no saved result."""
    is_hidden: bool = False
    continues: bool = False
    """Its first cell is merged with the one above."""

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]


@dataclass(frozen=True, slots=True)
class Reading:
    """One way to read a file: under one separator, or from one sheet."""

    lines: Iterator[Line]
    separator: str = ""
    is_doubtful: bool = False
    """The separator looks more like punctuation."""
    sheet: str = ""
    length: int = 0
    """How many lines there are, where that can be told without reading them."""


def tidy(lines: Iterator[Line]) -> Iterator[Line]:
    """Without padding, empty cells at the end of a row, or empty rows."""
    size = 0
    for line in lines:
        if (size := size + sum(map(len, line.cells))) > MAX_TEXT:
            raise TableError(f"The cells hold more than {MAX_TEXT:,} characters. Split the file.")
        line.cells = cells = [
            cell.strip() if cell.isprintable() else _PADDING.sub("", _CONTROL.sub(" ", cell))
            for cell in line.cells
        ]
        while cells and not cells[-1]:
            cells.pop()
        if line.unsaved or not all(map(_NO_CONTENT.fullmatch, cells)):
            yield line


def is_figure(cell: str) -> bool:
    """A number, an amount or a date in digits."""
    return len(cell) < 40 and bool(_FIGURE.fullmatch(cell))
