"""A finding for each value and claim of a result, from the pages that it cites."""

import functools
import re
from collections import defaultdict
from collections.abc import Callable, Sequence

from runs.evidence.assessment import Finding
from runs.evidence.matching import doubts, field
from runs.evidence.matching.layout import PageLayout
from runs.evidence.matching.matcher import Matcher, Passage, can_judge, is_long
from runs.evidence.matching.owners import Owners
from runs.evidence.matching.records import Records, Subject
from runs.evidence.matching.statements import IndexedPage, Statement, StatementCheck
from runs.evidence.matching.text import Span
from runs.evidence.matching.titles import page_title
from runs.results.fields import Value

OpenPage = Callable[[str], tuple[int, str] | None]
"""From an address to its stored page's id and Markdown, if it could be read."""


def judge(
    values: list[Value],
    open_page: OpenPage,
    question: str = "",
    statements: Sequence[Statement] = (),
) -> dict[str, Finding]:
    """By the key of each value and statement. One that cites nothing is unchecked."""
    findings, citing, records = {}, defaultdict(list), Records(values, question)
    for value in values:
        sources = value.sources if can_judge(value.data) else ()
        if value.data is not None:
            findings[value.key] = Finding("not-found" if sources else "unchecked")
        for source in sources:
            citing[source.url].append(value)
    checks, checking = {}, defaultdict(list)
    for statement in (*(_as_statement(v) for v in values if is_long(v.data)), *statements):
        findings[statement.key] = Finding("unchecked")
        if statement.urls:
            checks[statement.key] = StatementCheck(statement)
        for url in dict.fromkeys(statement.urls):
            checking[url].append(checks[statement.key])
    best: dict[str, tuple[bool, int]] = {}
    # Page by page, so that each is read once and only one is held at a time.
    for url in dict.fromkeys([*citing, *checking]):
        cited = citing[url]
        if (page := open_page(url)) is None:
            # What the other pages lack may well be on this one.
            findings |= {v.key: Finding("unavailable") for v in cited if v.key not in best}
            continue
        reader = _Reader(page[1])
        for value in cited:
            if passage := reader.passage(value, records):
                rank = (not passage.doubt, passage.neighbours)
                if rank > best.get(value.key, (False, -1)):
                    best[value.key], findings[value.key] = rank, _finding(passage, page[0], url)
        if checking[url]:
            indexed = IndexedPage(page[0], url, reader.matcher.page, page_title(page[1]))
            for check in checking[url]:
                check.read(indexed)
    return findings | {key: check.finding() for key, check in checks.items()}


def _as_statement(value: Value) -> Statement:
    return Statement(value.key, value.text, [source.url for source in value.sources], value.label)


def _finding(passage: Passage, page_id: int, url: str) -> Finding:
    verdict = "unchecked" if passage.doubt else "found"
    quoted = passage.before, passage.match, passage.after
    return Finding(verdict, page_id, url, *quoted, passage.doubt)


class _Reader:
    def __init__(self, markdown: str) -> None:
        self.matcher = Matcher(markdown)
        self.layout = PageLayout(self.matcher.page)
        self.owners = Owners(self.matcher.page, self.layout)

    def passage(self, value: Value, records: Records) -> Passage | None:
        doubt = functools.partial(self._doubt, value, records.subject(value))
        return self.matcher.passage(value.data, records.beside(value), functools.cache(doubt))

    def _doubt(self, value: Value, subject: Subject | None, hit: Span) -> str:
        text, about = value.text.strip(), field.read(value.keys)
        place = doubts.Place(self.matcher.page, self.layout, hit)
        if value.is_number or re.fullmatch(r"-?[0-9][0-9,.]*", text):
            unit = self.matcher.units.get(hit[0], "")
            doubt = doubts.about_number(text, about, place, unit, is_text=not value.is_number)
        else:
            doubt = doubts.about_text(text, about, place)
        if doubt := doubt or doubts.about_topic(about, place):
            return doubt
        other = subject and self.owners.other_than(subject, hit)
        return f"The page seems to say this of {other}" if other else ""
