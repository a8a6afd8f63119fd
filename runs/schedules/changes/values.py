"""What changed between two structured results. Order and source numbers are no change."""

from collections.abc import Iterator
from dataclasses import dataclass

from runs.results.fields import Node, Record, Value
from runs.schedules.changes.equality import content, is_null, items_of
from runs.schedules.changes.pairing import columns_of, is_rank, name_of, naming_column, pair

ROW_NUMBERS = {"id", "index", "no", "number", "row"}


@dataclass(frozen=True, slots=True)
class Change:
    kind: str
    """`changed`, `added` or `removed`; or `found` or `lost`, where one side is "not found"."""
    label: str
    old: Value | None
    new: Value | None


def between(old: Node | None, new: Node | None) -> list[Change]:
    return list(_compare(old, new, ()))


def _compare(old: Node | None, new: Node | None, trail: tuple[str, ...]) -> Iterator[Change]:
    old_items, new_items = items_of(old), items_of(new)
    if isinstance(old, Value) and isinstance(new, Value):
        if content(old) != content(new):
            kind = "lost" if is_null(new) else "found" if is_null(old) else "changed"
            yield Change(kind, " › ".join(trail) or "value", old, new)
    elif isinstance(old, Record) and isinstance(new, Record):
        for key in new.entries | old.entries:
            yield from _compare(old.entries.get(key), new.entries.get(key), (*trail, key))
    elif old_items is not None and new_items is not None:
        column = naming_column(old_items, new_items)
        ranks = {
            key for key in columns_of(old_items + new_items) if is_rank(key, old_items, new_items)
        }
        for before, after in pair(old_items, new_items, column):
            for change in _compare(before, after, (*trail, *name_of(after or before, column))):
                # Renumbered rows are a reordered list.
                is_renumbered = (
                    change.kind == "changed"
                    and change.new
                    and change.new.keys[-1] in ranks & ROW_NUMBERS
                )
                yield from () if is_renumbered else [change]
    else:
        for label, value in _labelled(old, trail):
            yield Change("lost" if is_null(new) else "removed", label, value, None)
        for label, value in _labelled(new, trail):
            yield Change("found" if is_null(old) else "added", label, None, value)


def _labelled(node: Node | None, trail: tuple[str, ...]) -> Iterator[tuple[str, Value]]:
    if isinstance(node, Record):
        for key, entry in node.entries.items():
            yield from _labelled(entry, (*trail, key))
    elif (items := items_of(node)) is not None:
        column = naming_column(items, [])
        for item in items:
            yield from _labelled(item, (*trail, *name_of(item, column)))
    elif isinstance(node, Value) and not is_null(node):
        yield " › ".join(trail) or "value", node
