"""The passages of one page that most resemble a claim: BM25 over its sentences."""

import math
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import chain, pairwise

from runs.evidence.matching import terms
from runs.evidence.matching.text import Span

MAX_LENGTH = 450
CANDIDATES = 30
K1, B = 0.6, 0.3
# What else counts for a sentence, against 1 for a word that it shares with the claim.
FIGURE, SAME_ORDER, NEARBY = 0.75, 0.2, 0.2
LEAST_CONTEXT, MOST_CONTEXT = 0.15, 0.5
# What a sentence loses at the foot of the page, for having no full stop, as in a menu, and for
# sharing only words that a better passage has shown.
LAST, FRAGMENT, REPEATED = 0.15, 0.2, 0.4
# A page's title names the topic, so it resembles many claims. It gives way to their figures.
BARE_TITLE = 0.5

Placed = dict[int, dict[Span, int]]
"""By sentence, the places in it that give a figure of the claim, and which figure."""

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
    def __init__(self, text: str, title: str) -> None:
        self.text = text
        self.spans = list(_sentences(text))
        self.titles = {n for n, (start, end) in enumerate(self.spans) if text[start:end] == title}
        self.terms = [terms.of(text[start:end]) for start, end in self.spans]
        self.holders: dict[str, list[int]] = defaultdict(list)
        for number, own in enumerate(self.terms):
            for term in set(own):
                self.holders[term].append(number)
        average = sum(map(len, self.terms)) / max(len(self.terms), 1) or 1
        self.weights = [
            (1 - LAST * number / len(self.spans))
            * (1 - FRAGMENT * text[end - 1].isalnum())
            / (1 + K1 * (1 - B + B * len(self.terms[number]) / average))
            for number, (_, end) in enumerate(self.spans)
        ]

    def best(self, query: Query, figures: Sequence[Sequence[Span]], count: int) -> list[Match]:
        """`figures` has, for each of the claim's, its places in the page's text."""
        placed: Placed = defaultdict(dict)
        for figure, spans in enumerate(figures):
            for place in spans:
                placed[bisect_right(self.spans, place[0], key=lambda s: s[0]) - 1][place] = figure
        rarity = {t: self._rarity(len(self.holders[t])) for t in query.words if t in self.holders}
        scores = self._scores(query, rarity, placed)
        matches: list[Match] = []
        used: set[int] = set()
        shown: set[str] = set()

        def fresh_score(number: int) -> float:
            shared = rarity.keys() & self.terms[number]
            old, whole = (math.fsum(map(rarity.__getitem__, t)) for t in (shared & shown, shared))
            return scores[number] * (1 - REPEATED * old / (whole or 1))

        while scores and len(matches) < count:
            number = max(scores, key=fresh_score)
            chosen = self._with_neighbour(number, query, placed, used)
            places = {p: figure for n in chosen for p, figure in placed.get(n, {}).items()}
            words = frozenset(term for n in chosen for term in self.terms[n] if term in rarity)
            parts = self._marked(self.spans[chosen[0]][0], self.spans[chosen[-1]][1], words, places)
            matches.append(Match(fresh_score(number), words, frozenset(places.values()), parts))
            used.update(chosen)
            shown.update(words)
            said = [self.terms[n] for n in chosen]
            scores = {n: score for n, score in scores.items() if self.terms[n] not in said}
        return matches

    def _rarity(self, holders: int) -> float:
        return math.log(1 + (len(self.spans) - holders + 0.5) / (holders + 0.5))

    def _scores(self, query: Query, rarity: dict[str, float], placed: Placed) -> dict[int, float]:
        # The less that a claim says, as in a table's cell, the more its context has to.
        share = min(max(1 / (len(query.words) or 1), LEAST_CONTEXT), MOST_CONTEXT)
        context = {t: self.holders[t] for t in sorted(query.context) if t in self.holders}
        weights = rarity | {t: share * self._rarity(len(held)) for t, held in context.items()}
        sums: dict[int, float] = defaultdict(float)
        for term, weight in weights.items():
            for number in self.holders[term]:
                sums[number] += weight
        spread = Counter(figure for places in placed.values() for figure in set(places.values()))
        for number, places in placed.items():
            sums[number] += FIGURE * sum(self._rarity(spread[f]) for f in set(places.values()))
        pairs, scores = set(pairwise(query.words)), {}
        for number in nlargest(CANDIDATES, sums, key=lambda n: sums[n] * self.weights[n]):
            own, around = self.terms[number], self.terms[max(number - 2, 0) : number + 3]
            in_order = math.fsum(rarity[a] + rarity[b] for a, b in pairs & set(pairwise(own)))
            nearby = math.fsum(rarity[t] for t in (rarity.keys() & chain(*around)).difference(own))
            score = sums[number] + SAME_ORDER * in_order + NEARBY * nearby
            is_bare_title = number in self.titles and bool(placed) and number not in placed
            scores[number] = score * self.weights[number] * (1 - BARE_TITLE * is_bare_title)
        return scores

    def _with_neighbour(
        self, number: int, query: Query, placed: Placed, used: set[int]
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
