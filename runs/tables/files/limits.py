from collections.abc import Collection, Iterator
from dataclasses import dataclass

MAX_BYTES = 10_000_000
MAX_UNPACKED_BYTES = 60_000_000
MAX_ROWS = 20_000
MAX_COLUMNS = 100
# The header must be among this many rows at the top, not counting empty ones.
HEADER_WITHIN = 30

Line = tuple[int, list[str]]
"""A row's number as its program shows it, and its cells."""


@dataclass(frozen=True, slots=True)
class Reading:
    """One way to read a file: under one separator, or from one sheet."""

    lines: Iterator[Line]
    sheet: str = ""
    hidden: Collection[int] = ()


class TableError(ValueError):
    pass
