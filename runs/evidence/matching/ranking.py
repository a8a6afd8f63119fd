"""The passages of one page that most resemble a claim: BM25 over its sentences."""

import math
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import pairwise

from runs.evidence.matching import terms
from runs.evidence.matching.text import SearchableText, Span

MAX_LENGTH = 450
CANDIDATES = 20
P = dict(
    K1=0.6,
    B=0.3,
    CTX=0.15,
    PAIR=0.2,
    FIG=0.5,
    NEAR=0.1,
    NAME=1.0,
    IDF=1.0,
    POS=0.0,
    NOV=0.0,
    SHORT=1.0,
    LEAD=1.0,
)

_SENTENCE_END = re.compile(
    r"""\n | [。！？؟।][」』”)）]?[ ]?
      | [.!?](?<!\b[A-Z]\.)(?<!\b(?:Mr|Ms|Dr|St|No|Co|Lt|Mt|Jr|Sr|vs|ca)\.)(?<!\bv\.)
        (?<!\b(?:Inc|Ltd|Mrs|Mio|Mrd|Gen|Gov|Sen|Rep|Rev|Col|Sgt|Jan|Feb|Aug|Sep|Oct|Nov|Dec)\.)
        (?<!\b(?:Corp|Prof|Sept|Capt|prox)\.)(?<!approx\.)(?<![ ][0-9]\.)(?<![ ][0-3][0-9]\.)
        ["'”’)]?[ ](?=["'“‘(]?[^\W_a-zà-ÿ])
    """,
    re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Query:
    words: Sequence[str]
    """The claim's terms, in order."""
    context: frozenset[str]


@dataclass(frozen=True, slots=True)
class Match:
    score: float
    """Comparable only on one page."""
    words: frozenset[str]
    figures: frozenset[int]
    """Which of the claim's it has."""
    parts: list[str]


class SentenceIndex:
    def __init__(self, page: SearchableText) -> None:
        self.text = page.text
        self.spans = list(_sentences(page.text))
        self.terms = [terms.of(page.text[start:end]) for start, end in self.spans]
        self.holders: dict[str, list[int]] = defaultdict(list)
        for number, own in enumerate(self.terms):
            for term in set(own):
                self.holders[term].append(number)
        average = sum(map(len, self.terms)) / max(len(self.terms), 1) or 1
        self.damping = [
            1 / (1 + P["K1"] * (1 - P["B"] + P["B"] * len(own) / average)) for own in self.terms
        ]

    def best(self, query: Query, figures: Sequence[Sequence[Span]], count: int) -> list[Match]:
        """`figures` has, for each of the claim's, its places in the page's text."""
        placed: dict[int, dict[Span, int]] = defaultdict(dict)
        for figure, places in enumerate(figures):
            for place in places:
                placed[bisect_right(self.spans, place[0], key=lambda s: s[0]) - 1][place] = figure
        scores = self._scores(query, placed)
        matches: list[Match] = []
        used: set[int] = set()
        for number in sorted(scores, key=lambda n: (-scores[n], n)):
            if len(matches) == count:
                break
            if number in used or any(self.terms[number] == self.terms[n] for n in used):
                continue
            chosen = self._with_neighbour(number, query, placed, used)
            used.update(chosen)
            places = {p: figure for n in chosen for p, figure in placed.get(n, {}).items()}
            words = frozenset(query.words) & {term for n in chosen for term in self.terms[n]}
            parts = self._marked(self.spans[chosen[0]][0], self.spans[chosen[-1]][1], words, places)
            matches.append(Match(scores[number], words, frozenset(places.values()), parts))
        return matches

    def _rarity(self, holders: int) -> float:
        return math.log(1 + (len(self.spans) - holders + 0.5) / (holders + 0.5)) ** P["IDF"]

    def _scores(self, query: Query, placed: dict[int, dict[Span, int]]) -> dict[int, float]:
        own: dict[int, float] = defaultdict(float)
        rarity = {t: self._rarity(len(self.holders[t])) for t in query.words if t in self.holders}
        for term, weight in rarity.items():
            for number in self.holders[term]:
                own[number] += weight
        spread = Counter(figure for places in placed.values() for figure in set(places.values()))
        for number, places in placed.items():
            own[number] += P["FIG"] * sum(self._rarity(spread[f]) for f in set(places.values()))
        pairs, scores = set(pairwise(query.words)), {}
        for number in nlargest(CANDIDATES, own, key=lambda n: own[n] * self.damping[n]):
            held = self.terms[number]
            score = own[number]
            score += P["PAIR"] * sum(
                rarity[a] + rarity[b] for a, b in sorted(pairs.intersection(pairwise(held)))
            )
            score += P["CTX"] * sum(
                self._rarity(len(self.holders[t])) for t in sorted(query.context.intersection(held))
            )
            near = {
                t
                for n in range(max(number - 2, 0), min(number + 3, len(self.terms)))
                for t in self.terms[n]
            }.difference(held)
            score += P["NEAR"] * sum(w for t, w in rarity.items() if t in near)
            score *= self.damping[number] * (1 - P["POS"] * number / len(self.spans))
            if self.text[self.spans[number][1] - 1].isalnum():
                score *= P["SHORT"]
            scores[number] = score
        return scores

    def _with_neighbour(
        self, number: int, query: Query, placed: dict[int, dict[Span, int]], used: set[int]
    ) -> list[int]:
        """Adds the sentence beside it in its paragraph that has most of what it lacks, if any."""

        def shared(sentence: int) -> set[str | int]:
            words = set(query.words).intersection(self.terms[sentence])
            return {*words, *placed.get(sentence, {}).values()}

        best, most = [number], 0
        for other in (number + 1, number - 1):
            if 0 <= other < len(self.spans) and other not in used:
                pair = sorted((number, other))
                text = self.text[self.spans[pair[0]][0] : self.spans[pair[1]][1]]
                gain = len(shared(other) - shared(number))
                if gain > most and len(text) <= MAX_LENGTH and "\n" not in text:
                    best, most = pair, gain
        return best

    def _marked(
        self, start: int, end: int, words: frozenset[str], places: dict[Span, int]
    ) -> list[str]:
        text = self.text[start:end]
        marks = [(low, high) for term, low, high in terms.located(text) if term in words]
        marks += [(low - start, min(high, end) - start) for low, high in places]
        cuts = [0]
        for low, high in sorted(marks):
            if len(cuts) > 1 and text[cuts[-1] : low] in ("", " ", "-"):
                cuts[-1] = max(cuts[-1], high)
            else:
                cuts += [low, high]
        parts = [text[low:high] for low, high in pairwise([*cuts, len(text)])]
        return parts if parts[-1] else parts[:-1]


def _sentences(text: str) -> Iterator[Span]:
    """One that is too long to show is cut into even pieces, between words if it has any."""
    ends = (end.end() for end in _SENTENCE_END.finditer(text))
    for start, end in pairwise([0, *ends, len(text)]):
        end -= text[end - 1 : end] in (" ", "\n")
        while end - start > MAX_LENGTH:
            limit = start + (end - start) // math.ceil((end - start) / MAX_LENGTH)
            space = text.rfind(" ", limit - 60, limit)
            yield start, limit if space < 0 else space
            start = limit if space < 0 else space + 1
        if start < end:
            yield start, end
