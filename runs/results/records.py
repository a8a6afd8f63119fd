"""A structured result as rows and columns, for spreadsheets and batch tables."""

import re
from collections.abc import Iterable

from runs.results.fields import Items, Node, Record, RecordList, Value, label

# In a key, it parts a list's name from its records' field. No stored text can hold it.
IN_LIST = "\0"
MAX_NAME_LENGTH = 60

FlatRecord = dict[str, list[Value]]
"""A cell holds one value, or several for a list of plain values."""


def rows(root: Node) -> list[FlatRecord]:
    """A row for each record of a list, with the fields around the list repeated on each."""
    shared: FlatRecord = {}
    tables: dict[str, RecordList] = {}
    _flatten(root, "", shared, tables)
    found = []
    for name, table in tables.items():
        for record in table.rows:
            row: FlatRecord = {}
            _flatten(record, "", row, None)
            found.append(shared | {f"{name}{IN_LIST}{key}": cell for key, cell in row.items()})
    return found or [shared]


def columns(all_rows: Iterable[FlatRecord]) -> dict[str, str]:
    """Each key with its heading. The list's name is left out where nothing needs it."""
    parts = {key: key.rpartition(IN_LIST) for row in all_rows for key in row}
    is_one_list = len({name for name, mark, _ in parts.values() if mark}) == 1
    return {
        key: field if not name or (is_one_list and field not in parts) else f"{name}.{field}"
        for key, (name, _, field) in parts.items()
    }


def heading(name: str) -> str:
    """A column's name in people's words: `deals.0.ceo` is "Deals › 1 › CEO"."""
    parts = name.split(".")
    if len(parts) == 1 or " " in name:  # Dots among spaces are punctuation, as in "No. of sites".
        return label(name)
    return " › ".join(str(int(p) + 1) if re.fullmatch("[0-9]{1,3}", p) else label(p) for p in parts)


def name_of(row: FlatRecord) -> str:
    """What a person would call the record: its first text."""
    own = [cell for key, cell in row.items() if IN_LIST in key] or row.values()
    texts = (cell[0].data for cell in own if len(cell) == 1 and isinstance(cell[0].data, str))
    name = " ".join(next(texts, "").split())
    return name if len(name) <= MAX_NAME_LENGTH else f"{name[: MAX_NAME_LENGTH - 1]}…"


def _flatten(node: Node, name: str, row: FlatRecord, tables: dict[str, RecordList] | None) -> None:
    def inside(key: str | int) -> str:
        return f"{name}.{key}" if name else str(key)

    if isinstance(node, Value):
        row.setdefault(name or "value", []).append(node)
    elif isinstance(node, Record):
        for key, entry in node.entries.items():
            _flatten(entry, inside(key), row, tables)
    elif isinstance(node, RecordList) and tables is not None:
        tables[name] = node
    else:
        for index, item in enumerate(node.items if isinstance(node, Items) else node.rows):
            _flatten(item, name if isinstance(item, Value) else inside(index), row, None)
