"""A structured result as rows and columns, for spreadsheets and batch tables."""

from collections.abc import Iterable

from runs.results.fields import Items, Node, Record, Table, Value

Row = dict[str, list[Value]]
"""A cell holds one value, or several for a list of plain values."""


def rows(root: Node) -> list[Row]:
    """A row for each record of a list, with the fields around the list repeated on each."""
    shared: Row = {}
    tables: dict[str, Table] = {}
    _flatten(root, "", shared, tables)
    found = []
    for name, table in tables.items():
        for record in table.rows:
            row: Row = {}
            _flatten(record, name if len(tables) > 1 else "", row, None)
            # A record's field must not cover one of the same name beside the list.
            found.append(shared | {f"{name}.{k}" if k in shared else k: v for k, v in row.items()})
    return found or [shared]


def columns(all_rows: Iterable[Row]) -> list[str]:
    return list(dict.fromkeys(name for row in all_rows for name in row))


def _flatten(node: Node, name: str, row: Row, tables: dict[str, Table] | None) -> None:
    def inside(key: str | int) -> str:
        return f"{name}.{key}" if name else str(key)

    if isinstance(node, Value):
        row.setdefault(name or "value", []).append(node)
    elif isinstance(node, Record):
        for key, entry in node.entries.items():
            _flatten(entry, inside(key), row, tables)
    elif isinstance(node, Table) and tables is not None:
        tables[name] = node
    else:
        for index, item in enumerate(node.items if isinstance(node, Items) else node.rows):
            _flatten(item, name if isinstance(item, Value) else inside(index), row, None)
