"""What its cited pages have of a claim: the passages most like it, and its figures and dates."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from runs.evidence.assessment import Excerpt, Finding
from runs.evidence.matching import figures, terms
from runs.evidence.matching.ranking import Match, Query, SentenceIndex
from runs.evidence.matching.text import SearchableText
from runs.results.fields import is_no_answer

SHOWN = 3
MIN_SHARE = 0.2
"""A passage resembles a claim if it has more of it than this."""


@dataclass(frozen=True, slots=True)
class Statement:
    key: str
    text: str
    """Plain, and without markers."""
    urls: Sequence[str]
    context: str = ""
    """What helps to understand it. Its figures are not looked for."""


class IndexedPage:
    def __init__(self, page_id: int, url: str, text: SearchableText, title: str) -> None:
        self.id, self.url, self.text, self.language = page_id, url, text, _language(text)
        self.sentences, self.figures = SentenceIndex(text.text, title), figures.PageFigures(text)


class StatementCheck:
    """Is given a statement's pages one at a time, and keeps nothing of them but excerpts."""

    def __init__(self, statement: Statement) -> None:
        claim = SearchableText(" ".join(unicodedata.normalize("NFC", statement.text).split()))
        words = [] if is_no_answer(claim.text) else terms.of(claim.text)
        self.query = Query(words, frozenset(terms.of(statement.context)).difference(words))
        self.names = {term for term, at, _ in terms.located(claim.text) if claim.text[at].isupper()}
        self.language = _language(claim)
        self.figures = self.missing = figures.of_claim(claim)
        self.unread = set(statement.urls)
        self.is_read = False
        self.is_resembled = not words  # A cell that says "Yes" leaves nothing to look for.
        self.excerpts: list[tuple[bool, float, Excerpt]] = []

    def read(self, page: IndexedPage) -> None:
        self.unread.discard(page.url)
        self.is_read = True
        places = {figure: page.figures.places(figure) for figure in self.figures}
        self.missing = [figure for figure in self.missing if places[figure] is None]
        origin = page.text.origin
        spans = [[(origin(a), origin(b)) for a, b in found or ()] for found in places.values()]
        matches = page.sentences.best(self.query, spans, SHOWN)
        share = self._share(set(self.query.words), matches)
        if page.language != self.language:  # Only names and figures survive translation.
            share = max(share, self._share(self.names, matches) / 2)
        resembles = share > MIN_SHARE
        self.is_resembled |= resembles
        for match in matches:
            # Scores depend on the page, so each page's are scaled to how much of the claim it has.
            score = (share + 0.01) * match.score / matches[0].score
            self.excerpts.append((resembles, score, Excerpt(page.id, page.url, match.parts)))

    def _share(self, words: set[str], matches: list[Match]) -> float:
        """The most of the claim that one of these passages has. A figure counts double."""
        most = max(
            (len(match.words & words) + 2 * len(match.figures) for match in matches), default=0
        )
        return most / (len(words) + 2 * len(self.figures) or 1)

    def finding(self) -> Finding:
        """Where no passage resembles it, the excerpts are the nearest that there are."""
        if not self.is_read:
            return Finding("unavailable")
        excerpts: list[Excerpt] = []
        for resembles, _, excerpt in sorted(self.excerpts, key=lambda e: e[:2], reverse=True):
            is_first_of_page = all(excerpt.url != shown.url for shown in excerpts)
            if len(excerpts) < SHOWN or (resembles and is_first_of_page):
                excerpts.append(excerpt)
        missing = list(dict.fromkeys(figure.written for figure in self.missing))
        # What the other pages lack may well be on the unread one.
        lacking = "unavailable" if self.unread else "not-found"
        verdict = lacking if missing or not self.is_resembled else "found"
        return Finding(verdict, excerpts=excerpts, missing=missing, is_of_prose=True)


def _language(text: SearchableText) -> str:
    """Only roughly: its script, unless that is Latin."""
    letters = filter(str.isalpha, text.text[:: len(text.text) // 200 + 1])
    scripts = Counter(unicodedata.name(letter, "?").split()[0] for letter in letters)
    script = scripts.most_common(1)[0][0] if scripts else "LATIN"
    return "CONTINENTAL" if script == "LATIN" and text.is_continental else script
