"""Whether a text runs from right to left."""

import re

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_ADDRESS = re.compile(r"https?://\S+")


def has_right_to_left(text: str) -> bool:
    return not text.isascii() and _RIGHT_TO_LEFT.search(text) is not None


def is_right_to_left(text: str) -> bool:
    """By most of its words, because an Arabic sentence may well begin with a Latin name."""
    if not has_right_to_left(text):
        return False
    words = re.findall(r"[^\W\d_]+", _ADDRESS.sub("", text[:1000]))
    return 2 * sum(map(has_right_to_left, words)) >= len(words) > 0
