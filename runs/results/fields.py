"""A structured result as a tree whose every value knows its sources."""

import contextlib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any, ClassVar

from runs import exactjson
from runs.results import links
from runs.seltz.envelope import Output, Source

MAX_DEPTH = 12
MAX_COLUMNS = 60
SCALES = [(10**12, "trillion"), (10**9, "billion"), (10**6, "million")]
WIDTHS = [(5, "xs"), (12, "s"), (20, "m"), (32, "l")]
ACRONYMS = {"ceo", "cfo", "cto", "eur", "gbp", "hq", "id", "ipo", "url", "usd"}
NO_ANSWER = {"", "n/a", "null", "unknown", "not found", "not available", "not disclosed"}


def label(key: str) -> str:
    """A field's name as a heading: `ceo_name` is "CEO name"."""
    text = " ".join(word.upper() if word in ACRONYMS else word for word in key.split("_"))
    return text if "." in text else text[:1].upper() + text[1:]


def width_for(heading: str, texts: Iterable[str]) -> str:
    """The name of a column width that fits most of its texts."""
    return width_for_lengths(heading, map(len, texts))


def width_for_lengths(heading: str, all_lengths: Iterable[int]) -> str:
    lengths = sorted(filter(None, all_lengths))
    usual = max(lengths[len(lengths) * 3 // 4] if lengths else 12, len(heading) + 2)
    return next((name for limit, name in WIDTHS if usual <= limit), "xl")


def is_no_answer(text: str) -> bool:
    """Whether it only says, in words, that nothing was found."""
    return text.strip(" .").lower() in NO_ANSWER


@dataclass(frozen=True, slots=True)
class Value:
    kind: ClassVar = "value"
    keys: tuple[str | int, ...]
    path: str
    data: Any
    sources: tuple[Source, ...]
    original: "Value | None" = None
    """Seltz's value, where the team has corrected or withheld it."""

    @property
    def key(self) -> str:
        """Unlike `path`, never the same for two values: a dot inside a name is escaped."""
        if "~" not in self.path and self.path.count(".") == len(self.keys) - 1:
            return self.path
        return ".".join(str(key).replace("~", "~0").replace(".", "~1") for key in self.keys)

    @property
    def label(self) -> str:
        """Its place in people's words: `companies.0.ceo` is "Companies 1 › CEO"."""
        parts = (f" {key + 1}" if isinstance(key, int) else f" › {label(key)}" for key in self.keys)
        return "".join(parts).removeprefix(" ›").strip() or "Value"

    @property
    def anchor(self) -> str:
        return f"field-{links.anchor(self.path)}"

    @property
    def text(self) -> str:
        if isinstance(self.data, str | exactjson.Number):
            return str(self.data)
        if self.data is None:
            return ""
        if isinstance(self.data, bool):
            return "Yes" if self.data else "No"
        return "(none)" if self.data in ([], {}) else exactjson.dumps(self.data)

    @property
    def is_number(self) -> bool:
        return isinstance(self.data, exactjson.Number)

    @property
    def spellings(self) -> list[str]:
        """How a page is likely to write it."""
        if not isinstance(self.data, str | exactjson.Number):
            return []
        spelled = [self.text]
        if self.is_number and re.fullmatch("[0-9]{4,15}", self.text):
            number = int(self.text)
            spelled += [] if 1800 <= number <= 2100 else [f"{number:,}"]
            spelled += [f"{number / size:g} {word}" for size, word in SCALES if number >= size][:1]
        elif re.fullmatch("[0-9]{4}-[0-9]{2}-[0-9]{2}", self.text):
            with contextlib.suppress(ValueError):
                day = date.fromisoformat(self.text)
                spelled += [f"{day.day} {day:%B %Y}", f"{day:%B} {day.day}, {day.year}"]
        return spelled

    def links(self, seen_on: str = "", seen_as: str = "") -> list[tuple[str, int | None, str, str]]:
        """For each source: its anchor, its id, an address that scrolls to the value, its host."""
        found = []
        for source in self.sources:
            spellings = [seen_as] if seen_on and source.url == seen_on else self.spellings
            host = links.host(source.url)
            found.append(
                (source.anchor, source.id, host and links.pointing_at(source.url, spellings), host)
            )
        return found

    @property
    def grounding(self) -> str:
        if self.original:
            return "withheld" if self.data is None else "corrected"
        return "missing" if self.data is None else "cited" if self.sources else "uncited"


@dataclass(frozen=True, slots=True)
class Record:
    kind: ClassVar = "record"
    path: str
    entries: dict[str, "Node"]


@dataclass(frozen=True, slots=True)
class Items:
    kind: ClassVar = "items"
    items: list["Node"]


@dataclass(frozen=True, slots=True)
class RecordList:
    kind: ClassVar = "table"
    columns: list[str]
    rows: list[Record]

    def width_of(self, column: str) -> str:
        cells = (row.entries.get(column) for row in self.rows[:50])
        return width_for(column, (" ".join(v.text for v in values(c)) for c in cells if c))


Node = Value | Record | Items | RecordList


@dataclass(frozen=True, slots=True)
class Fields:
    root: Node | None
    """None when the JSON does not parse."""
    raw: str
    values: list[Value]
    unmatched: dict[str, list[Source]]

    @property
    def lists(self) -> list[RecordList]:
        """Those that are in no other list."""
        return _lists(self.root)

    @property
    def is_wide(self) -> bool:
        return any(len(found.columns) > 4 for found in self.lists)

    @property
    def counts(self) -> Counter[str]:
        return Counter(value.grounding for value in self.values)


def _lists(node: Node | None) -> list[RecordList]:
    if isinstance(node, Record):
        return [found for entry in node.entries.values() for found in _lists(entry)]
    return [node] if isinstance(node, RecordList) else []


def read(output: Output) -> Fields | None:
    if not output.structured:
        return None
    try:
        data = exactjson.loads(output.structured)
    except ValueError:
        return Fields(None, output.structured, [], output.grounding)
    builder = _Builder(output)
    root = builder.build(data, (), "", ())
    unmatched = {path: cited for path, cited in builder.cited.items() if path not in builder.paths}
    return Fields(root, exactjson.dumps(data, indent=2), list(values(root)), unmatched)


def values(node: Node) -> Iterator[Value]:
    if isinstance(node, Value):
        yield node
    elif isinstance(node, Record):
        for entry in node.entries.values():
            yield from values(entry)
    else:
        for item in node.items if isinstance(node, Items) else node.rows:
            yield from values(item)


def map_values(node: Node, change: Callable[[Value], Value]) -> Any:
    """The same tree, with each value passed through `change`."""
    if isinstance(node, Value):
        return change(node)
    if isinstance(node, Record):
        return Record(node.path, {key: map_values(n, change) for key, n in node.entries.items()})
    if isinstance(node, Items):
        return Items([map_values(item, change) for item in node.items])
    return RecordList(node.columns, [map_values(row, change) for row in node.rows])


class _Builder:
    """Paths are made by walking the data, never by splitting, because a key may hold a dot."""

    def __init__(self, output: Output) -> None:
        listed = {source.id: source for source in output.sources if source.id is not None}

        def resolve(citation: Source) -> Source:
            return listed.get(citation.id or -1) or Source(None, citation.url)

        self.cited = {
            path: [source for source in map(resolve, citations) if source.id or source.url]
            for path, citations in output.grounding.items()
        }
        self.paths: set[str] = set()

    def build(
        self, data: Any, keys: tuple[str | int, ...], path: str, sources: tuple[Source, ...]
    ) -> Node:
        self.paths.add(path)
        if own := self.cited.get(path):
            sources = tuple(dict.fromkeys([*own, *sources]))
        if not (data and isinstance(data, dict | list)) or len(keys) >= MAX_DEPTH:
            return Value(keys, path, data, () if data is None else sources)

        def child(key: Any) -> Node:
            return self.build(
                data[key], (*keys, key), f"{path}.{key}" if keys else str(key), sources
            )

        if isinstance(data, dict):
            return Record(path, {key: child(key) for key in data})
        items = [child(index) for index in range(len(data))]
        rows = [item for item in items if isinstance(item, Record)]
        columns = list(dict.fromkeys(key for row in rows for key in row.entries))
        is_table = len(rows) == len(items) and len(columns) <= MAX_COLUMNS
        return RecordList(columns, rows) if is_table else Items(items)
