"""Whether a page says a value of somebody else: another record, or a stranger to the result."""

import functools
import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from runs.evidence.matching import phrases
from runs.evidence.matching.layout import PageLayout
from runs.evidence.matching.records import Name, Subject
from runs.evidence.matching.text import SearchableText, Span, fold
from runs.evidence.matching.vocabulary import KINDS, NAME_FIELDS, SMALL_WORDS, TOPICS

_ORDINARY = SMALL_WORDS.union(*TOPICS, *KINDS.values(), {"company", "group", "chief"})
_NAME = r"[A-Z][\w&-]*(?: (?:& )?(?!CEO\b)[A-Z][\w&-]*){0,4}"
# A name that opens a statement: "Bolt employs", "Bolt's revenue", "Bolt Energy, a rival,".
_SPOKEN_OF = re.compile(
    rf"\b(?P<name>{_NAME})(?:(?P<verb>'s |,? (?:has|had|employs|employed|reported|posted|raised"
    r"|CEO|turned|operates|dates|(?:was|is) (?:founded|established|based|headquartered|run|led))\b)"
    r"|(?=,? [a-z]))"
)
_AFTER_PREPOSITION = re.compile(r"\b(?:in|of|at|from|on|to|by|for|with|and) \Z")
_NEW_CLAUSE = re.compile(r"[0-9;|]|\b(?:while|whereas|but)\b|, and ")
_BELONGS_TO = re.compile(r"(?: [a-z]+){0,2} (?:(?:at|for|of) |\()")
_LEGAL_FORM = re.compile(r",? (?:inc|ltd|llc|plc|corp|corporation|co|gmbh|ag|sa|se|limited)\.?\Z")
MAX_LOOK_BACK = 50
MAX_PARAGRAPH = 500


class Mention(NamedTuple):
    start: int
    end: int
    name: str


class Owners:
    def __init__(self, page: SearchableText, layout: PageLayout) -> None:
        self.page, self.layout = page, layout
        self._mentions = functools.cache(self._find_mentions)

    @functools.cached_property
    def _folded_words(self) -> set[str]:
        return {word.lower() for word in self.page.words}

    def other_than(self, subject: Subject, hit: Span) -> str:
        """The name of whoever else this place is about, as the page writes it."""
        owners = (self._other_record(name, subject, hit) for name in subject.names)
        other = next(filter(None, owners), None) or self._stranger(subject, hit)
        return self.page.original(other.start, other.end) if other else ""

    def _other_record(self, name: Name, subject: Subject, hit: Span) -> Mention | None:
        if len(name.column) < 2:
            return None
        mentions = self._mentions(name.column)

        def within(span: Span) -> list[Mention]:
            return [
                mention
                for mention in _between(mentions, span)
                if not _overlaps(mention, hit)
                and (mention.name == name.own or mention.name not in subject.listed_with)
            ]

        sentence, heading = self.layout.sentence(hit[0]), self.layout.column_heading(hit[0])
        if near := (heading and within(heading)) or within(sentence):
            candidates = self._in_sentence(near, hit)
        else:
            candidates = self._earlier(mentions, name.own, sentence[0])
        return next((mention for mention in candidates if mention.name != name.own), None)

    def _in_sentence(self, near: list[Mention], hit: Span) -> list[Mention]:
        """All whom it may be about. In "Acme and Bolt have 500 and 300" that is both."""
        text = self.page.folded
        before, after = [m for m in near if m.start < hit[0]], [m for m in near if m.start > hit[0]]
        if after and (not before or _BELONGS_TO.fullmatch(text, hit[1], after[0].start)):
            return after[:1]
        candidates = [before.pop()]
        while before and not _NEW_CLAUSE.search(text, before[-1].end, candidates[-1].start):
            candidates.append(before.pop())
        return candidates

    def _earlier(self, mentions: list[Mention], own: str, at: int) -> list[Mention]:
        """Whom the text before a sentence was last about."""
        end, paragraph = bisect_left(mentions, (at,)), self.layout.line(at)[0]
        for mention in reversed(mentions[max(end - MAX_LOOK_BACK, 0) : end]):
            if (mention.name == own and mention.start >= paragraph) or self._sets_subject(mention):
                return [mention]
        return []

    def _sets_subject(self, mention: Mention) -> bool:
        """What follows is about a name that heads it or opens a sentence, not one in passing."""
        lead = self.page.folded[self.layout.sentence(mention.start)[0] : mention.start].split()
        if "|" in lead:
            return not NAME_FIELDS.isdisjoint(lead)
        return len(lead) <= 2 or self.layout.is_heading(mention.start)

    def _stranger(self, subject: Subject, hit: Span) -> Mention | None:
        """The last one spoken of in the paragraph, unless the record has been named since."""
        if not (subject.names or self._names_any(subject.asked)):
            return None  # Then everybody on the page is a stranger.
        start = max(self.layout.line(hit[0])[0], hit[0] - MAX_PARAGRAPH)
        strangers = [
            other
            for other in self._spoken_of(start, hit[0])
            if not _overlaps(other, hit) and other.name.split()[0] not in subject.related
        ]
        if not strangers:
            return None
        last, sentence = strangers[-1], self.layout.sentence(hit[0])
        since = last.start, hit[0] if last.start >= sentence[0] else sentence[1]
        return None if self._names_record(subject, since) else last

    def _names_record(self, subject: Subject, span: Span) -> bool:
        if not subject.names:
            return not subject.asked.isdisjoint(re.findall(r"\w+", self.page.folded[slice(*span)]))
        return any(
            mention.name == name.own
            for name in subject.names
            for mention in _between(self._mentions(name.column), span)
        )

    def _names_any(self, words: frozenset[str]) -> bool:
        written = self.page.words
        return any(w.capitalize() in written and w not in written for w in words - _ORDINARY)

    def _spoken_of(self, start: int, end: int) -> Iterator[Mention]:
        text = self.page.cased
        if self.page.is_continental:
            return  # The verbs are English, and German gives every noun a capital.
        for match in _SPOKEN_OF.finditer(text, start, self.layout.sentence(end)[1]):
            words = match["name"].lower().split()
            opens = match.start() == self.layout.sentence(match.start())[0]
            if match.start() >= end or words[0] in _ORDINARY:
                continue
            is_word = opens and all(word in self.page.words for word in words)
            is_object = _AFTER_PREPOSITION.search(text, max(match.start() - 6, 0), match.start())
            if not is_word and ((match["verb"] and not is_object) or (opens and len(words) > 1)):
                yield Mention(*match.span("name"), " ".join(words))

    def _find_mentions(self, column: frozenset[str]) -> list[Mention]:
        mentions: list[Mention] = []
        found = [
            Mention(start, end, name)
            for first_word, spelling, name in _spellings(column)
            if first_word in self._folded_words
            for start, end in phrases.find(self.page, spelling)
            if name.islower() or not self.page.cased[start:end].islower()
        ]
        # Of "Acme" and "Acme Energy" at one place, the longer is meant.
        for mention in sorted(found, key=lambda m: (m.start, -m.end)):
            if not mentions or mention.start >= mentions[-1].end:
                mentions.append(mention)
        return mentions


@functools.lru_cache(50)
def _spellings(column: frozenset[str]) -> list[tuple[str, str, str]]:
    """Each name without its legal form, and its first word if no other name starts so."""
    by_first_word: dict[str, list[str]] = {}
    for name in sorted(column):
        by_first_word.setdefault("".join(re.findall(r"\w+", fold(name))[:1]), []).append(name)
    spellings = []
    for word, names in by_first_word.items():
        spellings += [(word, _LEGAL_FORM.sub("", fold(name)), name) for name in names if word]
        if len(names) == 1 and len(word) > 3 and word not in _ORDINARY:
            spellings.append((word, word, names[0]))
    return list(dict.fromkeys(spellings))


def _between(mentions: list[Mention], span: Span) -> list[Mention]:
    return mentions[bisect_left(mentions, (span[0],)) : bisect_left(mentions, (span[1],))]


def _overlaps(mention: Mention, hit: Span) -> bool:
    return mention.start < hit[1] and hit[0] < mention.end
