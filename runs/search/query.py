"""What was typed into the search box: words, "phrases", and -either to leave out."""

import re
from dataclasses import dataclass

from runs.search import words

MIN_PREFIX = 3  # Or "AI" would find "air". A star, as in `ai*`, asks for that.
_TERM = re.compile(r'([-−]?)(?:["“„«]([^"“”»]*)["“”»]|([^\s"“”]+(?:[\xa0\u202f][0-9]{3})*))')
# Those in the second group also end many short nouns.
_KOREAN_PARTICLE = re.compile(
    r"(?:(?<=[가-힣]{2})(?:에서|에게|으로|[은는을를])|(?<=[가-힣]{3})[이가의와과에])\Z"
)


@dataclass(frozen=True, slots=True)
class Term:
    """Words that follow each other."""

    typed: tuple[str, ...]
    stems: tuple[str, ...]
    is_prefix: bool = False
    """Its last word also matches any that begins with it."""

    def matches(self, text: str) -> bool:
        """Whether the text begins with it."""
        found, last = words.split(text), len(self.stems) - 1
        return len(found) > last and all(
            stem == self.stems[at]
            or (self.is_prefix and at == last and word.startswith(self.typed[at]))
            for at, (word, stem) in enumerate(found[: last + 1])
        )

    @property
    def spellings(self) -> list[tuple[tuple[str, ...], bool]]:
        """As indexed words, and whether the last is only a beginning. Any one is a match."""
        if not self.is_prefix:
            return [(self.stems, False)]
        begun = ((*self.stems[:-1], self.typed[-1]), True)
        is_covered = self.stems[-1].startswith(self.typed[-1])
        return [begun] if is_covered else [begun, (self.stems, False)]


@dataclass(frozen=True, slots=True)
class Query:
    wanted: tuple[Term, ...]
    unwanted: tuple[Term, ...]

    def __bool__(self) -> bool:
        return bool(self.wanted or self.unwanted)


def parse(text: str) -> Query:
    wanted, unwanted = dict[Term, None](), dict[Term, None]()
    for minus, phrase, word in _TERM.findall(text):
        if not (found := words.split(phrase or _KOREAN_PARTICLE.sub("", word))):
            continue
        last = found[-1][0]
        if words.is_joined(last):
            # The text may go on where the term ends, so its last character begins a pair.
            is_prefix = not (len(found) > 1 and found[-2][0][1:] == last)
            found = found if is_prefix else found[:-1]
        else:
            is_open = bool(word) and not minus and len(last) >= MIN_PREFIX
            is_prefix = word.endswith("*") or (is_open and not last[0].isdigit())
        typed, stems = zip(*found, strict=True)
        (unwanted if minus else wanted)[Term(typed, stems, is_prefix)] = None
    return Query(tuple(wanted), tuple(unwanted))
