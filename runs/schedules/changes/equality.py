"""When two values say the same."""

import functools
from collections import Counter
from collections.abc import Hashable
from decimal import Decimal, InvalidOperation

from runs.evidence.matching import dates, numbers
from runs.evidence.matching.text import SearchableText
from runs.results.citations import MARKER
from runs.results.fields import Items, Node, Record, Table, Value, is_no_answer


def is_null(node: Node | None) -> bool:
    """Null, or another way to say that nothing was found."""
    if not isinstance(node, Value):
        return False
    return node.data in (None, [], {}) or is_no_answer(node.text)


def items_of(node: Node | None) -> list[Node] | None:
    if isinstance(node, Table | Items):
        return list(node.rows if isinstance(node, Table) else node.items)
    return None


def content(node: Node) -> Hashable:
    """Equal for nodes that say the same, whatever their order, letter case or spelling."""
    if isinstance(node, Record):
        return frozenset((key, content(entry)) for key, entry in node.entries.items())
    if not isinstance(node, Value):
        return frozenset(Counter(map(content, items_of(node) or ())).items())
    if is_null(node):
        return None
    if node.is_number:
        try:
            return Decimal(node.text), ""
        except InvalidOperation:  # An exponent beyond all reason.
            return node.text
    return _meaning(node.text)


@functools.lru_cache(4096)
def _meaning(text: str) -> Hashable:
    page = SearchableText(
        " ".join(MARKER.sub("", text).casefold().split()).replace(" .", ".").rstrip(".")
    )
    if len(page.text) < 40 and any(map(str.isdigit, page.text)):
        if day := dates.whole(page):
            return day.year, day.month, day.day
        if (amount := numbers.leading(page)) and amount.end == len(page.folded):
            return amount.number, amount.unit
    return page.text
