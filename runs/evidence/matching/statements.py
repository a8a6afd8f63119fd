"""What its cited pages have of a claim: the passages most like it, and its figures and dates."""

from collections.abc import Sequence
from dataclasses import dataclass

from runs.evidence.assessment import Excerpt, Finding
from runs.evidence.matching import figures, terms
from runs.evidence.matching.ranking import Match, Query, SentenceIndex
from runs.evidence.matching.text import SearchableText

SHOWN = 3
MIN_SHARE = 0.25


@dataclass(frozen=True, slots=True)
class Statement:
    key: str
    text: str
    """Plain, and without markers."""
    urls: Sequence[str]
    context: str = ""
    """What helps to understand it. Its figures are not looked for."""


class IndexedPage:
    def __init__(self, page_id: int, url: str, text: SearchableText) -> None:
        self.id, self.url, self.text = page_id, url, text
        self.sentences, self.figures = SentenceIndex(text), figures.PageFigures(text)


class StatementCheck:
    """Is given a statement's pages one at a time, and keeps nothing of them but excerpts."""

    def __init__(self, statement: Statement) -> None:
        words = terms.of(statement.text)
        self.query = Query(words, frozenset(terms.of(statement.context)).difference(words))
        self.figures = figures.of_claim(statement.text)
        self.missing = list(self.figures)
        self.unread = set(statement.urls)
        self.is_read = False
        self.excerpts: list[tuple[float, Excerpt]] = []

    def read(self, page: IndexedPage) -> None:
        self.unread.discard(page.url)
        self.is_read = True
        places = {figure: page.figures.places(figure) for figure in self.figures}
        self.missing = [figure for figure in self.missing if places[figure] is None]
        origin = page.text.origin
        spans = [[(origin(a), origin(b)) for a, b in found or ()] for found in places.values()]
        matches = page.sentences.best(self.query, spans, SHOWN)
        if matches and (share := self._share(matches)) >= MIN_SHARE:
            self.excerpts += [
                (share * match.score / matches[0].score, Excerpt(page.id, page.url, match.parts))
                for match in matches
            ]

    def _share(self, matches: list[Match]) -> float:
        words = {word for match in matches for word in match.words}
        held = {figure for match in matches for figure in match.figures}
        return (len(words) + 2 * len(held)) / (len(set(self.query.words)) + 2 * len(self.figures))

    def finding(self) -> Finding:
        if not self.is_read:
            return Finding("unavailable")
        excerpts: list[Excerpt] = []
        for _, excerpt in sorted(self.excerpts, key=lambda scored: -scored[0]):
            if len(excerpts) < SHOWN or all(excerpt.url != shown.url for shown in excerpts):
                excerpts.append(excerpt)
        missing = list(dict.fromkeys(figure.written for figure in self.missing))
        # What the other pages lack may well be on the unread one.
        lacking = "unavailable" if self.unread else "not-found"
        verdict = lacking if missing or not excerpts else "found"
        return Finding(verdict, excerpts=excerpts, missing=missing, is_of_prose=True)
