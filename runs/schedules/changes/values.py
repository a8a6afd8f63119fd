"""What changed between two structured results. Order and source numbers are no change."""

from collections.abc import Iterator
from dataclasses import dataclass

from runs.evidence.matching.equality import content, is_null, items_of
from runs.results import fields
from runs.results.fields import Node, Record, RecordList, Value
from runs.schedules.changes.pairing import Pairing

Trail = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Change:
    kind: str
    """`changed`, `added` or `removed`; or `found` or `lost`, where one side is "not found"."""
    label: str
    old: Value | None
    new: Value | None


def between(old: Node | None, new: Node | None) -> list[Change]:
    # The name of a result's only table would start every label.
    tops = [node.entries for node in (old, new) if isinstance(node, Record)]
    entries = [(key, entry) for top in tops for key, entry in top.items()]
    if len(dict(entries)) == 1 and any(isinstance(entry, RecordList) for _, entry in entries):
        old, new = (n.entries[entries[0][0]] if isinstance(n, Record) else n for n in (old, new))
    return list(_compare(old, new, ()))


def _compare(old: Node | None, new: Node | None, trail: Trail) -> Iterator[Change]:
    old_items, new_items = items_of(old), items_of(new)
    if isinstance(old, Value) and isinstance(new, Value):
        if content(old) != content(new):
            kind = "lost" if is_null(new) else "found" if is_null(old) else "changed"
            yield Change(kind, _label(trail), old, new)
    elif isinstance(old, Record) and isinstance(new, Record):
        yield from _compare_records(old, new, trail, set())
    elif is_null(old) or is_null(new):
        yield from _whole("lost", old, trail)
        yield from _whole("found", new, trail)
    elif old_items is not None and new_items is not None:
        yield from _compare_lists(Pairing(old_items, new_items), trail)
    else:
        yield from _whole("removed", old, trail)
        yield from _whole("added", new, trail)


def _compare_records(old: Record, new: Record, trail: Trail, skipped: set[str]) -> Iterator[Change]:
    for key in new.entries | old.entries:
        if key not in skipped:
            inner = (*trail, fields.label(key))
            yield from _compare(old.entries.get(key), new.entries.get(key), inner)


def _compare_lists(pairing: Pairing, trail: Trail) -> Iterator[Change]:
    for old, new in pairing:
        inner = (*trail, pairing.name(new or old))
        if isinstance(old, Record) and isinstance(new, Record):
            # Renumbered rows are a reordered list.
            yield from _compare_records(old, new, inner, pairing.columns.row_numbers)
        elif old and new:
            yield from _compare(old, new, inner)
        else:
            yield from _whole("added" if new else "removed", new or old, inner)


def _whole(kind: str, node: Node | None, trail: Trail) -> Iterator[Change]:
    """A change for each value of something that only one of the results has."""
    if isinstance(node, Record):
        for key, entry in node.entries.items():
            yield from _whole(kind, entry, (*trail, fields.label(key)))
    elif items := items_of(node):
        pairing = Pairing([], items)
        for item in items:
            yield from _whole(kind, item, (*trail, pairing.name(item)))
    elif isinstance(node, Value) and not is_null(node):
        old, new = (node, None) if kind in ("lost", "removed") else (None, node)
        yield Change(kind, _label(trail), old, new)


def _label(trail: Trail) -> str:
    return " › ".join(filter(None, trail)) or "Value"
