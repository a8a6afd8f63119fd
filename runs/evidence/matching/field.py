"""What a field's name says about its value."""

import functools
import re
from dataclasses import dataclass

from runs.evidence.matching.numbers import CURRENCIES
from runs.evidence.matching.text import fold
from runs.evidence.matching.vocabulary import KINDS, SAYS_NOTHING, SMALL_WORDS, TOPICS


@dataclass(frozen=True, slots=True)
class FieldHints:
    words: tuple[str, ...]
    """Empty for a name such as `value`."""
    kind: str
    topic: frozenset[str]
    currency: str

    def is_named_by(self, word: str) -> bool:
        return word in self.topic or any(_stem(word) == _stem(own) for own in self.words)


def words_of(key: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", fold(re.sub("(?<=[a-z])(?=[A-Z])", " ", key)))


def read(keys: tuple[str | int, ...]) -> FieldHints:
    return _read(tuple(key for key in keys if isinstance(key, str)))


@functools.lru_cache(1000)
def _read(keys: tuple[str, ...]) -> FieldHints:
    words = words_of(keys[-1]) if keys else []
    if words in (["value"], ["amount"], ["count"], ["total"]) and len(keys) > 1:
        words = words_of(keys[-2]) + words
    words = words[: words.index("per")] if "per" in words else words
    default = "money" if words[1:] and words[-1] == "value" else ""  # `deal_value`
    words = [word for word in words if word not in SAYS_NOTHING and word not in SMALL_WORDS]
    # English puts the main word last: `revenue_growth` is a growth.
    kind = next(filter(None, map(_kind, reversed(words))), default)
    topics = (t for word in reversed(words) for t in TOPICS if word in t and TOPICS[t] == kind)
    currency = next((CURRENCIES[word] for word in words if word in CURRENCIES), "")
    return FieldHints(tuple(words), kind, next(topics, frozenset()), currency)


def is_plural(word: str) -> bool:
    return len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is"))


def _kind(word: str) -> str:
    kinds = [kind for kind, words in KINDS.items() if word in words]
    kinds += [kind for topic, kind in TOPICS.items() if word in topic]
    return kinds[0] if kinds else "count" if is_plural(word) else ""


def _stem(word: str) -> str:
    return re.sub(r"(?:ies|es|s|e|y)\Z", "", word)[:6] if len(word) > 3 else word
