"""Which item of one list is which item of another."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from difflib import SequenceMatcher

from runs.evidence.matching.equality import content, is_null, items_of
from runs.results.fields import Node, Record, Value, values
from runs.schedules.changes.keys import Columns, cell

LEGAL_FORMS = {"the", "inc", "corp", "corporation", "co", "ltd", "limited", "llc", "plc", "gmbh"}
# A value that so many rows share says nothing about which is which.
TOO_COMMON = 30
# So many values that no other row has make it the same row, whatever it is now called.
TELLING = 3

Fact = tuple[str, Hashable]


class Pairing:
    """Matches what is equal, then what has the same key, then what was renamed."""

    def __init__(self, old: list[Node], new: list[Node]) -> None:
        self.columns = Columns(old, new)
        self._old, self._new = old, new
        self._old_facts = list(map(_facts, old, self.columns.old))
        self._new_facts = list(map(_facts, new, self.columns.new))
        self._spare = dict.fromkeys(range(len(old)))
        self._partners: dict[int, int] = {}
        for olds, news in self._groups(self._content):
            self._join_in_order(olds, news)
        for same_key in (self._key, self._bare_key):
            for olds, news in self._groups(same_key):
                self._join_closest(olds, news, lambda *_: True)
                self._join_in_order(olds, news)
        counts = Counter(fact for known in self._old_facts + self._new_facts for fact in known)
        self._rare = {fact for fact, count in counts.items() if count == 2}
        self._join_closest(list(self._spare), self._unmatched(), self._is_renamed)

    def __iter__(self) -> Iterator[tuple[Node | None, Node | None]]:
        """Each new item with its old one, then the old ones that have gone."""
        added = set(_not_in(self._old, self._new, self._unmatched()))
        for at, item in enumerate(self._new):
            if at in self._partners:
                yield self._old[self._partners[at]], item
            elif at in added:
                yield None, item
        for at in _not_in(self._new, self._old, list(self._spare)):
            yield self._old[at], None

    def name(self, item: Node | None) -> str:
        """What to call a row. A plain value needs no name."""
        cells = [value for column in self.columns.title if (value := cell(item, column))]
        if not cells and isinstance(item, Record):
            cells = [value for value in values(item) if not is_null(value)][:1]
        return " · ".join(value.text[:60] for value in cells)

    def _unmatched(self) -> list[int]:
        return [at for at in range(len(self._new)) if at not in self._partners]

    def _groups(self, key: Callable[[Node], Hashable]) -> list[tuple[list[int], list[int]]]:
        """The unmatched items of both lists that share each key."""
        groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for at in self._spare:
            groups[key(self._old[at])][0].append(at)
        for at in self._unmatched():
            groups[key(self._new[at])][1].append(at)
        return [group for shared, group in groups.items() if shared is not None and all(group)]

    def _content(self, item: Node) -> Hashable:
        if not isinstance(item, Record):
            return content(item)
        skipped = self.columns.row_numbers - set(self.columns.key)
        return frozenset(
            (c, content(entry)) for c, entry in item.entries.items() if c not in skipped
        )

    def _key(self, item: Node) -> Hashable:
        parts = tuple(content(cell(item, column)) for column in self.columns.key)
        is_only_row = not parts and len(self._old) == len(self._new) == 1
        return parts if any(parts) or (is_only_row and isinstance(item, Record)) else None

    def _bare_key(self, item: Node) -> Hashable:
        parts = tuple(_bare(cell(item, column)) for column in self.columns.key)
        return parts if any(parts) else None

    def _join(self, old_at: int, new_at: int) -> None:
        del self._spare[old_at]
        self._partners[new_at] = old_at

    def _join_in_order(self, olds: list[int], news: list[int]) -> None:
        olds = [at for at in olds if at in self._spare]
        for old_at, new_at in zip(olds, [n for n in news if n not in self._partners], strict=False):
            self._join(old_at, new_at)

    def _join_closest(
        self, olds: list[int], news: list[int], may_join: Callable[[int, int], bool]
    ) -> None:
        holders = defaultdict(list)
        for at in olds:
            for fact in self._old_facts[at]:
                holders[fact].append(at)
        scored = []
        for new_at in news:
            known = self._new_facts[new_at]
            near = {
                at for fact in known if len(holders[fact]) <= TOO_COMMON for at in holders[fact]
            }
            scored += [(-len(known & self._old_facts[at]), new_at, at) for at in near]
        for _, new_at, old_at in sorted(scored):
            if old_at in self._spare and new_at not in self._partners and may_join(old_at, new_at):
                self._join(old_at, new_at)

    def _is_renamed(self, old_at: int, new_at: int) -> bool:
        """Whether two rows are one, though their keys differ or are missing."""
        old, new, columns = self._old_facts[old_at], self._new_facts[new_at], self.columns
        telling = {column for column, _ in old & new & self._rare}
        if telling.intersection(columns.names[:1] + columns.identifiers):
            return True
        if 2 * len(old & new) < min(len(old), len(new)):
            return False
        if len(telling) >= TELLING and telling.intersection(columns.texts):
            return True
        return all(
            _look_alike(cell(self._old[old_at], column), cell(self._new[new_at], column))
            for column in columns.key
        )


def _facts(item: Node, by_column: dict[str, Hashable]) -> set[Fact]:
    return set(by_column.items()) or {("", content(inner)) for inner in items_of(item) or ()}


def _not_in(others: list[Node], items: list[Node], places: list[int]) -> Iterator[int]:
    """Saying the same thing twice is no change, except in a series of numbers."""
    said = set(map(content, others)) if places else set()
    for at in places:
        item = items[at]
        if (isinstance(item, Value) and item.is_number) or content(item) not in said:
            said.add(content(item))
            yield at


def _bare(name: Value | None) -> str:
    """Without punctuation or legal form, so that "Acme, Inc." is "Acme"."""
    words = re.findall(r"[\w+#]+", name.text.casefold()[:200]) if name else []
    return " ".join(word for word in words if word not in LEGAL_FORMS)


def _look_alike(old_name: Value | None, new_name: Value | None) -> bool:
    old, new = _bare(old_name), _bare(new_name)
    if not (old and new):
        return True
    if re.findall("[0-9]+", old) != re.findall("[0-9]+", new):  # Model 3 is not Model 5.
        return False
    shorter, longer = sorted((old, new), key=len)
    return f"{longer} ".startswith(f"{shorter} ") or SequenceMatcher(None, old, new).ratio() > 0.9
