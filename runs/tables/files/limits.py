MAX_BYTES = 10_000_000
MAX_UNPACKED_BYTES = 60_000_000
# A workbook stores a repeated text once, so its size says little about this.
MAX_TEXT = 30_000_000
MAX_ROWS = 20_000
MAX_COLUMNS = 100
# The header must be among this many rows at the top, not counting empty ones.
HEADER_WITHIN = 30


class TableError(ValueError):
    pass
