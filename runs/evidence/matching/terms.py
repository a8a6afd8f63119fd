"""The words of a text that carry its meaning, cut so that a word's forms are one term."""

import functools
import re
from collections.abc import Iterator

import regex
import Stemmer

from runs.evidence.matching import numbers
from runs.evidence.matching.text import fold
from runs.evidence.matching.vocabulary import BASE_FORMS, STOP_WORDS

MAX_STEM = 6
# Korean has spaces, but its words carry their particles.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = regex.compile(
    rf"(?V1)\d+(?:[.,]\d+)+|[{_UNSPACED}]+|[[\p{{L}}\p{{M}}\p{{N}}\xad]--[{_UNSPACED}]]+"
)
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_ARABIC_MARKS = re.compile("[\u0640\u064b-\u065f\u0670]")
_ARABIC_AFFIXES = re.compile(r"\A(?:[وفبك]?ال|و?لل)(?=...)|(?<=...)(?:ات|ون|ين|ها|ة|ه)\Z")


def of(text: str) -> list[str]:
    if _IS_UNSPACED.search(text):
        return [term for term, _, _ in located(text)]
    return list(filter(None, map(_term, _WORD.findall(text))))  # The same, and much quicker.


def located(text: str) -> Iterator[tuple[str, int, int]]:
    """In scripts without spaces, each pair of neighbouring characters is a term."""
    for match in _WORD.finditer(text):
        word, start = match[0], match.start()
        if _IS_UNSPACED.match(word):
            for at in range(len(word) - 1):
                if not "\u3040" <= min(word[at : at + 2]) <= max(word[at : at + 2]) <= "\u309f":
                    yield word[at : at + 2], start + at, start + at + 2  # Not Japanese endings.
        elif term := _term(word):
            yield term, start, match.end()


@functools.lru_cache(10_000)
def _term(word: str) -> str:
    folded = fold(word[:40])
    if folded[:1].isdigit():
        return re.sub(r",|(?<=\d)(?:st|nd|rd|th)\Z", "", folded)
    if len(folded) < 2 or (folded in STOP_WORDS and word not in ("US", "IT", "WHO", "May")):
        return ""
    if folded in numbers.WORDS:
        return numbers.WORDS[folded]
    if "\u0600" <= folded[0] <= "\u06ff":
        return _ARABIC_AFFIXES.sub("", _ARABIC_MARKS.sub("", folded))
    # A stemmer must not be shared by threads. Cutting short serves the other languages too.
    return str(Stemmer.Stemmer("english", 0).stemWord(BASE_FORMS.get(folded, folded)))[:MAX_STEM]
