"""What changed between two structured results. Order and source numbers are no change."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation

from runs.results.fields import Items, Node, Record, Table, Value, values

NAMING_WORDS = {"id", "name", "title", "company", "target", "ticker", "url"}
# A value that so many records share says nothing about which is which.
TOO_COMMON = 30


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
    old_items, new_items = _items(old), _items(new)
    if isinstance(old, Value) and isinstance(new, Value):
        if _content(old) != _content(new):
            kind = "lost" if new.data is None else "found" if old.data is None else "changed"
            yield Change(kind, " › ".join(trail) or "value", old, new)
    elif isinstance(old, Record) and isinstance(new, Record):
        for key in new.entries | old.entries:
            yield from _compare(old.entries.get(key), new.entries.get(key), (*trail, key))
    elif old_items is not None and new_items is not None:
        column = _naming_column(old_items, new_items)
        for before, after in _pair(old_items, new_items, column):
            yield from _compare(before, after, (*trail, *_name(after or before, column)))
    else:
        for label, value in _labelled(old, trail):
            yield Change("lost" if _is_null(new) else "removed", label, value, None)
        for label, value in _labelled(new, trail):
            yield Change("found" if _is_null(old) else "added", label, None, value)


def _is_null(node: Node | None) -> bool:
    return isinstance(node, Value) and node.data is None


def _items(node: Node | None) -> list[Node] | None:
    if isinstance(node, Table | Items):
        return list(node.rows if isinstance(node, Table) else node.items)
    return [] if isinstance(node, Value) and node.data == [] else None


def _labelled(node: Node | None, trail: tuple[str, ...]) -> Iterator[tuple[str, Value]]:
    if isinstance(node, Record):
        for key, entry in node.entries.items():
            yield from _labelled(entry, (*trail, key))
    elif (items := _items(node)) is not None:
        column = _naming_column(items, [])
        for item in items:
            yield from _labelled(item, (*trail, *_name(item, column)))
    elif isinstance(node, Value) and node.data is not None:
        yield " › ".join(trail) or "value", node


def _content(node: Node) -> Hashable:
    """Equal for nodes that say the same, in any order, letter case or number spelling."""
    if isinstance(node, Record):
        return frozenset((key, _content(entry)) for key, entry in node.entries.items())
    if not isinstance(node, Value):
        return frozenset(Counter(map(_content, _items(node) or ())).items())
    if node.is_number:
        try:
            return Decimal(node.text)
        except InvalidOperation:  # An exponent beyond all reason.
            return node.text
    return None if node.data is None else " ".join(node.text.casefold().split())


def _cell(item: Node | None, column: str | None) -> Value | None:
    entry = item.entries.get(column) if isinstance(item, Record) and column is not None else None
    return entry if isinstance(entry, Value) and entry.data is not None else None


def _name(item: Node | None, column: str | None) -> tuple[str, ...]:
    cell = _cell(item, column)
    if cell is None and isinstance(item, Record):
        cell = next((value for value in values(item) if value.data is not None), None)
    return (cell.text[:60],) if cell else ()


def _naming_column(old: list[Node], new: list[Node]) -> str | None:
    """The column that tells the records of each list apart: a name if there is one."""

    def tells_apart(column: str) -> bool:
        sides = [
            [_content(c) for item in side if (c := _cell(item, column))] for side in (old, new)
        ]
        is_filled = 2 * sum(map(len, sides)) > len(old) + len(new)
        return is_filled and all(len(set(side)) == len(side) for side in sides)

    first = next((item for item in [*old, *new] if isinstance(item, Record)), None)
    columns = list(first.entries) if first else []
    named = [c for c in columns if NAMING_WORDS & set(c.lower().replace("_", " ").split())]
    return next(filter(tells_apart, named or columns[:2]), None)


def _pair(
    old: list[Node], new: list[Node], column: str | None
) -> Iterator[tuple[Node | None, Node | None]]:
    """Match what is equal, then what has the same name, then what mostly agrees."""
    spare, partners = dict(enumerate(old)), dict[int, Node]()
    for key in (_content, lambda item: (cell := _cell(item, column)) and (_content(cell),)):
        by_key = defaultdict(list)
        for at, item in reversed(spare.items()):
            by_key[key(item)].append(at)
        for at, item in enumerate(new):
            is_keyed = key is _content or key(item) is not None
            if at not in partners and is_keyed and (twins := by_key[key(item)]):
                partners[at] = spare.pop(twins.pop())
    unmatched = {at: item for at, item in enumerate(new) if at not in partners}
    for new_at, old_at in _likeliest(unmatched, spare):
        if new_at not in partners and old_at in spare:
            partners[new_at] = spare.pop(old_at)
    yield from ((partners.get(at), item) for at, item in enumerate(new))
    yield from ((item, None) for item in spare.values())


def _likeliest(new: dict[int, Node], old: dict[int, Node]) -> list[tuple[int, int]]:
    """Pairs of records in which most of the known fields agree, the closest first."""

    def facts(item: Node) -> set[Hashable]:
        entries = item.entries.items() if isinstance(item, Record) else ()
        return {(key, _content(entry)) for key, entry in entries if not _is_null(entry)}

    old_facts, holders = {at: facts(item) for at, item in old.items()}, defaultdict(list)
    for at, known in old_facts.items():
        for fact in known:
            holders[fact].append(at)
    scored = []
    for new_at, item in new.items():
        known = facts(item)
        for old_at in {at for f in known if len(holders[f]) <= TOO_COMMON for at in holders[f]}:
            shared = len(known & old_facts[old_at])
            if 2 * shared > min(len(known), len(old_facts[old_at])):
                scored.append((-shared, new_at, old_at))
    return [(new_at, old_at) for _, new_at, old_at in sorted(scored)]
