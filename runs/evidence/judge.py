"""A finding for each value of a result, from the pages that it cites."""

import re
from collections import defaultdict
from collections.abc import Callable

from runs.evidence.findings import Finding
from runs.evidence.matcher import Matcher, Passage, can_judge
from runs.results.fields import Value

OpenPage = Callable[[str], tuple[int, Matcher] | None]
"""From an address to its stored page's id and matcher, if it could be fetched."""


def judge(values: list[Value], open_page: OpenPage) -> dict[str, Finding]:
    records = defaultdict(list)
    for value in values:
        records[value.keys[:-1]].append(value.data)
    return {
        value.key: _finding(value, records[value.keys[:-1]], open_page)
        for value in values
        if value.data is not None
    }


def _finding(value: Value, record: list[object], open_page: OpenPage) -> Finding:
    if not value.sources or not can_judge(value.data):
        return Finding("unchecked")
    pages = [(source.url, *page) for source in value.sources if (page := open_page(source.url))]
    hits = [(p, url, page_id) for url, page_id, m in pages if (p := m.passage(value.data, record))]
    if not hits:
        return Finding("not-found" if pages else "unavailable")
    passage, url, page_id = max(hits, key=lambda hit: hit[0].neighbours)
    verdict = "unchecked" if _may_be_chance(value, record, passage) else "found"
    return Finding(verdict, page_id, url, passage.before, passage.match, passage.after)


def _may_be_chance(value: Value, record: list[object], passage: Passage) -> bool:
    """Most pages hold a 5 somewhere. It counts only near its record or its field's name."""
    is_small = re.fullmatch("[0-9]{1,2}", value.text) and value.text == passage.match
    if not is_small or passage.neighbours or sum(map(can_judge, record)) < 2:
        return False
    stems = (word[:5] for word in re.findall("[a-z]{3,}", value.path.lower()))
    return not any(stem in (passage.before + passage.after).lower() for stem in stems)
