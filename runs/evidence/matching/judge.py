"""A finding for each value of a result, from the pages that it cites."""

import re
from collections import defaultdict
from collections.abc import Callable

from runs.evidence.assessment import Finding
from runs.evidence.matching.matcher import Matcher, Passage, can_judge
from runs.results.fields import Value

OpenPage = Callable[[str], tuple[int, str] | None]
"""From an address to its stored page's id and Markdown, if it could be fetched."""


def judge(values: list[Value], open_page: OpenPage) -> dict[str, Finding]:
    findings, records, citing = {}, defaultdict(list), defaultdict(list)
    for value in values:
        records[value.keys[:-1]].append(value.data)
        sources = value.sources if can_judge(value.data) else ()
        if value.data is not None:
            findings[value.key] = Finding("unavailable" if sources else "unchecked")
        for source in sources:
            citing[source.url].append(value)
    best: dict[str, tuple[bool, int]] = {}
    # Page by page, so that each is read once and only one is held at a time.
    for url, cited in citing.items():
        if (page := open_page(url)) is None:
            continue
        matcher = Matcher(page[1])
        for value in cited:
            record = records[value.keys[:-1]]
            passage = matcher.passage(value.data, record)
            is_sure = passage is not None and not _may_be_chance(value, record, passage)
            rank = (is_sure, passage.neighbours if passage else -1)
            if rank > best.get(value.key, (False, -2)):
                best[value.key], findings[value.key] = (
                    rank,
                    _finding(passage, is_sure, page[0], url),
                )
    return findings


def _finding(passage: Passage | None, is_sure: bool, page_id: int, url: str) -> Finding:
    if passage is None:
        return Finding("not-found")
    verdict = "found" if is_sure else "unchecked"
    return Finding(verdict, page_id, url, passage.before, passage.match, passage.after)


def _may_be_chance(value: Value, record: list[object], passage: Passage) -> bool:
    """Most pages hold a 5 somewhere. It counts only near its record or its field's name."""
    is_small = re.fullmatch("[0-9]{1,2}", value.text) and value.text == passage.match
    if not is_small or passage.neighbours or sum(map(can_judge, record)) < 2:
        return False
    stems = (word[:5] for word in re.findall("[a-z]{3,}", value.path.lower()))
    return not any(stem in (passage.before + passage.after).lower() for stem in stems)
