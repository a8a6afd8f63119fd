MAX_BYTES = 10_000_000
MAX_UNPACKED_BYTES = 60_000_000
MAX_ROWS = 20_000
MAX_COLUMNS = 100
# The header must be among this many rows at the top, not counting empty ones.
HEADER_WITHIN = 30

Line = tuple[int, list[str]]
"""A row's number as its program shows it, and its cells."""


class TableError(ValueError):
    pass
