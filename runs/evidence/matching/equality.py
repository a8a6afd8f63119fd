"""When two values say the same."""

import functools
import re
from collections import Counter
from collections.abc import Hashable, Iterator
from decimal import Decimal, InvalidOperation

from runs.evidence.matching import dates, numbers
from runs.evidence.matching.text import SearchableText
from runs.results.citations import MARKER
from runs.results.fields import Items, Node, Record, RecordList, Value, is_no_answer

_WORD = re.compile(r"\w+|\S")
_THOUSANDS_COMMA = re.compile(r"(?<=[0-9]),(?=[0-9]{3}(?![0-9]))")
# With no unit beside it, the text 3.10 may be the version after 3.9.
_VERSION = re.compile(rf"[0-9]+\.[0-9]*[1-9]0+\b(?! ?(?:{numbers.UNITS}|[a-z]{{3,}}s)\b)")
_PRICE = re.compile("price|cost|fee|amount|revenue|rate", re.IGNORECASE)


def is_null(node: Node | None) -> bool:
    """Whether it says that nothing was found. An empty list says that there is nothing."""
    if node is None:
        return True
    if isinstance(node, Value):
        return node.data in (None, {}) or is_no_answer(node.text)
    return all(map(is_null, node.entries.values() if isinstance(node, Record) else _items(node)))


def is_amount(value: Value) -> bool:
    """A number, or text that starts with one, such as "$10 a month"."""
    return value.is_number or isinstance(next(iter(_meaning(value.text)), None), tuple)


def items_of(node: Node | None) -> list[Node] | None:
    """What a list holds, leaving out nulls. None if it is no list."""
    if isinstance(node, RecordList | Items):
        return [item for item in _items(node) if not is_null(item)]
    return [] if isinstance(node, Value) and node.data == [] else None


def content(node: Node | None) -> Hashable:
    """Equal for nodes that say the same, whatever their order, letter case or spelling."""
    if is_null(node):
        return None
    if isinstance(node, Record):
        return frozenset((key, content(entry)) for key, entry in node.entries.items())
    if not isinstance(node, Value):
        return frozenset(Counter(map(content, items_of(node) or ())).items())
    if node.is_number or _is_bare_price(node):
        try:
            return ((Decimal(node.text), ""),)
        except InvalidOperation:  # An exponent beyond all reason.
            return node.text
    return _meaning(node.text)


def _is_bare_price(value: Value) -> bool:
    return bool(_VERSION.fullmatch(value.text) and _PRICE.search(value.path.rpartition(".")[2]))


def _items(node: RecordList | Items) -> list[Node]:
    return list(node.rows if isinstance(node, RecordList) else node.items)


@functools.lru_cache(4096)
def _meaning(text: str) -> tuple[Hashable, ...]:
    """Its words, with each date and amount in one spelling."""
    page = SearchableText(" ".join(MARKER.sub("", text).casefold().split()).rstrip(". "))
    parts: list[Hashable] = []
    done = 0
    for start, end, meant in _figures(page) if re.search("[0-9]", page.text) else ():
        if start >= done:
            parts += [*_words(page.original(done, start)), meant]
            done = end
    return (*parts, *_words(page.original(done, len(page.folded)) if done else page.text))


def _figures(page: SearchableText) -> list[tuple[int, int, Hashable]]:
    """In reading order, with a date before the numbers inside it."""
    found: list[tuple[int, int, Hashable]] = [
        (day.start, day.end, f"{day.year}-{day.month}-{day.day}")
        for day in dates.scan(page)
        if not day.is_ambiguous and ":" not in page.folded[day.start : day.end]
    ]
    found += [(amount.start, amount.end, (amount.number, amount.unit)) for amount in _amounts(page)]
    return sorted(found, key=lambda figure: figure[0])


def _amounts(page: SearchableText) -> Iterator[numbers.Amount]:
    for amount in numbers.scan(page):
        version = _VERSION.match(page.folded, amount.start)
        if not (version and version.end() == amount.end):
            yield amount


def _words(text: str) -> list[str]:
    # A range such as 1,000-5,000 is not read as amounts.
    return _WORD.findall(_THOUSANDS_COMMA.sub("", text))
