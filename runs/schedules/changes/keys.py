"""Which columns say what a row is about, as company and plan do in a price list."""

import re
from collections.abc import Hashable, Iterator
from itertools import combinations

from runs.evidence.matching.equality import content, is_amount, is_null
from runs.results.fields import Node, Record, Value

NAMES = {
    *("name", "title", "company", "firm", "organisation", "organization", "business"),
    *("vendor", "supplier", "target"),
}
IDENTIFIERS = {"id", "code", "ticker", "sku", "isbn", "isin", "doi", "url", "website", "domain"}
# Numbers that label a row and measure nothing.
LABELS = {"year", "quarter", "month", "week", "version", "zip", "postcode"}
# Part of what a row is called, even while each company has only one.
VARIANTS = {"plan", "tier", "product", "model", "edition"}
ROW_NUMBERS = {"id", "index", "no", "number", "row", "#"}
MAX_KEY_COLUMNS = 3
MAX_CANDIDATES = 10

Key = tuple[str, ...]
Facts = dict[str, Hashable]


def cell(item: Node | None, column: str) -> Value | None:
    entry = item.entries.get(column) if isinstance(item, Record) else None
    return entry if isinstance(entry, Value) and not is_null(entry) else None


def facts(item: Node) -> Facts:
    """What is known of a row, by column."""
    entries = item.entries.items() if isinstance(item, Record) else ()
    return {column: said for column, entry in entries if (said := content(entry)) is not None}


class Columns:
    """The columns of two lists that are being compared."""

    def __init__(self, old: list[Node], new: list[Node]) -> None:
        self.old, self.new = [facts(item) for item in old], [facts(item) for item in new]
        listed = dict.fromkeys(column for row in self.new + self.old for column in row)
        cells = {c: [value for item in old + new if (value := cell(item, c))] for c in listed}
        self._filled = [c for c in listed if 2 * len(cells[c]) >= len(old) + len(new)]
        self.names = [column for column in self._filled if _is_name(column)]
        # Beside a name, one list in order is proof enough: the other may be merged from several.
        is_enough = any if self.names else all
        sides = list(filter(None, (old, new)))
        ranks = {c for c in self._filled if is_enough(_is_rank(c, side) for side in sides)}
        self.row_numbers = {column for column in ranks if column.lower() in ROW_NUMBERS}
        unranked = [column for column in self._filled if column not in ranks]
        self.identifiers = [c for c in unranked if IDENTIFIERS.intersection(_words(c)[-1:])]
        labels = [c for c in unranked if LABELS.intersection(_words(c)[-1:])]
        texts = [c for c in unranked if c in labels or not _is_measure(cells[c])]
        self.texts = list(dict.fromkeys([*self.names, *self.identifiers, *texts]))
        self.key: Key = tuple(sorted(self._best_key(), key=self._filled.index))
        variants = [column for column in texts if set(_words(column)) - {"name"} <= VARIANTS]
        self.title = [column for column in self._filled if column in (*self.key, *variants)]

    def _best_key(self) -> Key:
        """The fewest columns that tell the rows apart and find most of them in both lists."""
        best: Key = ()
        best_score = -2 * (len(self.old) + len(self.new))
        for key in self._candidates():
            shared, repeated = self._count(key)
            if (score := 2 * shared - repeated) > best_score:
                best, best_score = key, score
            if score == 2 * min(len(self.old), len(self.new)):
                break
        return self._with_a_number(best) if not best or self._count(best)[1] else best

    def _candidates(self) -> Iterator[Key]:
        # Two companies may agree in all but their names, so a name is never left out.
        needed = set(self.names or self.identifiers or self.texts)
        for size in range(1, MAX_KEY_COLUMNS + 1):
            yield from filter(needed.intersection, combinations(self.texts[:MAX_CANDIDATES], size))
        for size in range(MAX_KEY_COLUMNS + 1, min(len(self.texts), MAX_CANDIDATES) + 1):
            yield tuple(self.texts[:size])

    def _with_a_number(self, key: Key) -> Key:
        """Rows may differ only by a size or a tier. Unlike a measure, that stays as it was."""
        numbers = [column for column in self._filled if column not in self.texts]
        alone = [] if self.names or self.identifiers else [(column,) for column in numbers]
        perfect = (min(len(self.old), len(self.new)), 0)
        longer = [*alone, *((*key, column) for column in numbers)]
        return next((other for other in longer if self._count(other) == perfect), key)

    def _count(self, key: Key) -> tuple[int, int]:
        """How many of its values are in both lists, and how many rows repeat one."""
        old, new = ({tuple(map(row.get, key)) for row in side} for side in (self.old, self.new))
        return len(old & new), len(self.old) + len(self.new) - len(old) - len(new)


def _words(column: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", column).lower())


def _is_name(column: str) -> bool:
    """`company_name` names the row, and `ceo_name` someone in it."""
    words = set(_words(column))
    return bool(words) and words <= NAMES


def _is_measure(cells: list[Value]) -> bool:
    sample = cells[:: len(cells) // 20 + 1]
    return 2 * sum(isinstance(v.data, bool) or is_amount(v) for v in sample) > len(sample)


def _is_rank(column: str, items: list[Node]) -> bool:
    """Counting 1, 2, 3, it names a place in the list, and not the row that holds it."""
    cells = ((at, cell(item, column)) for at, item in enumerate(items, 1))
    return all(value and value.text == str(at) for at, value in cells)
