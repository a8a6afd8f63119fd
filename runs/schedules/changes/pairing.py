"""Which record of one list is which record of another."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from difflib import SequenceMatcher

from runs.results.fields import Node, Record, Value, values
from runs.schedules.changes.equality import content, is_null

NAMING_WORDS = {"id", "name", "title", "company", "target", "ticker", "url"}
# A value that so many records share says nothing about which is which.
TOO_COMMON = 30


def _cell(item: Node | None, column: str | None) -> Value | None:
    entry = item.entries.get(column) if isinstance(item, Record) and column is not None else None
    return entry if isinstance(entry, Value) and not is_null(entry) else None


def name_of(item: Node | None, column: str | None) -> tuple[str, ...]:
    cell = _cell(item, column)
    if cell is None and isinstance(item, Record):
        cell = next((value for value in values(item) if value.data is not None), None)
    return (cell.text[:60],) if cell else ()


def columns_of(items: list[Node]) -> list[str]:
    return next((list(item.entries) for item in items if isinstance(item, Record)), [])


def is_rank(column: str, *sides: list[Node]) -> bool:
    """Counting 1, 2, 3, it names a place in the list, and not the record that holds it."""
    cells = ((at, _cell(item, column)) for side in sides for at, item in enumerate(side, 1))
    return all(cell and cell.text == str(at) for at, cell in cells)


def naming_column(old: list[Node], new: list[Node]) -> str | None:
    """The column that tells the records of each list apart: a name if there is one."""

    def tells_apart(column: str) -> bool:
        sides = [[content(c) for item in side if (c := _cell(item, column))] for side in (old, new)]
        is_filled = 2 * sum(map(len, sides)) > len(old) + len(new)
        return (
            is_filled
            and not is_rank(column, old, new)
            and all(len(set(side)) == len(side) for side in sides)
        )

    columns = columns_of(old + new)
    named = [c for c in columns if NAMING_WORDS & set(c.lower().replace("_", " ").split())]
    return next(filter(tells_apart, [*named, *columns[:3]]), None)


def pair(
    old: list[Node], new: list[Node], column: str | None
) -> Iterator[tuple[Node | None, Node | None]]:
    """Match what is equal, then what has the same name, then what mostly agrees."""
    spare, partners = dict(enumerate(old)), dict[int, Node]()
    for key in (content, lambda item: (cell := _cell(item, column)) and (content(cell),)):
        by_key = defaultdict(list)
        for at, item in reversed(spare.items()):
            by_key[key(item)].append(at)
        for at, item in enumerate(new):
            is_keyed = key is content or key(item) is not None
            if at not in partners and is_keyed and (same_key := by_key[key(item)]):
                partners[at] = spare.pop(same_key.pop())
    unmatched = {at: item for at, item in enumerate(new) if at not in partners}
    for new_at, old_at in _likeliest(unmatched, spare):
        is_free = new_at not in partners and old_at in spare
        if is_free and _may_be_one(_cell(spare[old_at], column), _cell(new[new_at], column)):
            partners[new_at] = spare.pop(old_at)
    yield from ((partners.get(at), item) for at, item in enumerate(new))
    yield from ((item, None) for item in spare.values())


def _may_be_one(old_name: Value | None, new_name: Value | None) -> bool:
    """Two companies may agree in all but their names, so a rename must look like one."""
    if old_name is None or new_name is None or old_name.is_number:
        return True
    old, new = (name.text.casefold()[:100] for name in (old_name, new_name))
    return SequenceMatcher(None, old, new).ratio() >= 0.6


def _likeliest(new: dict[int, Node], old: dict[int, Node]) -> list[tuple[int, int]]:
    """Pairs of records in which most of the known fields agree, the closest first."""

    def facts(item: Node) -> set[Hashable]:
        entries = item.entries.items() if isinstance(item, Record) else ()
        return {(key, content(entry)) for key, entry in entries if not is_null(entry)}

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
