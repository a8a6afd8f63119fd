"""Text as the words that are indexed. Both databases are given these, and split nothing."""

import re
import unicodedata
from functools import lru_cache

import regex
import Stemmer

BREAK = "_"
"""A word that ends each line, so that no phrase runs from one value into the next."""
# Scripts that join their words, or their words and particles. They are indexed as overlapping
# pairs of characters, so that any stretch of them is a phrase.
JOINED = "\u0e01-\u0e4e\u0e81-\u0ece\u1000-\u103f\u1780-\u17d3\u3005\u3041-\u30fa\u30fc-\u30ff"
JOINED += "\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0003134f"
# Accents, Hebrew and Arabic vowels, and what is invisible.
IGNORED = "\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u0640\u064b-\u065f\xad\u200b-\u200f\u2060\ufe0f"

is_joined = re.compile(f"[{JOINED}]").match
_IGNORED = re.compile(f"[{IGNORED}™®]")
_PLAIN = str.maketrans("øłđıʼ’", "oldi''")
_THIN_SPACE = re.compile("[\xa0\u2009\u202f](?<=[0-9].)(?=[0-9]{3}(?![0-9]))")
_POSSESSIVE = re.compile(r"(?<=\w)'s(?![a-z])")
_WORD = regex.compile(
    rf"(?V1)[{JOINED}]+"
    r"|(?:[0-9]{1,3}(?:(?:,[0-9]{2}){0,3}[,'][0-9]{3}){1,9}(?![0-9])|[0-9]{1,60})(?:\.[0-9]{1,30})?"
    r"|[a-z]{1,20}\+\+|[a-z]#(?!\w)"
    rf"|[\p{{L}}\p{{N}}--[0-9{JOINED}]][\p{{L}}\p{{M}}--[{JOINED}]]{{0,99}}"
)
_NUMBER_DRESS = re.compile(r"[,']|\.00?\Z")
_CACHED_LENGTH = 30


def fold(text: str) -> str:
    """Without case or accents."""
    if text.isascii():
        return text.lower()
    bare = _IGNORED.sub("", unicodedata.normalize("NFKD", _IGNORED.sub("", text)).casefold())
    return unicodedata.normalize("NFC", bare).translate(_PLAIN)


def with_commas(text: str) -> str:
    """In place of thin spaces between thousands, which would otherwise split a number."""
    return text if text.isascii() else _THIN_SPACE.sub(",", text)


def split(text: str) -> list[tuple[str, str]]:
    """Each word, folded, with its stem."""
    return [
        word
        for piece in with_commas(text).split()
        for word in (_split_short(piece) if len(piece) <= _CACHED_LENGTH else _split(piece))
    ]


def indexed(text: str) -> str:
    """The stems in order. Then, for prefixes to match, each word that is longer than its stem."""
    stems, whole = list[str](), dict[str, None]()
    for line in text.split("\n"):
        found = split(line)
        stems += [stem for _, stem in found]
        stems.append(BREAK)
        whole |= {word + BREAK: None for word, stem in found if not stem.startswith(word)}
    return " ".join([*stems, *whole])


def _split(piece: str) -> tuple[tuple[str, str], ...]:
    found = list[tuple[str, str]]()
    for word in _WORD.findall(_POSSESSIVE.sub("", fold(piece))):
        if is_joined(word):
            found += [(word[at : at + 2],) * 2 for at in range(len(word))]
        elif word[0].isdigit():
            found.append((_NUMBER_DRESS.sub("", word),) * 2)
        else:  # A stemmer must not be shared by threads.
            found.append((word, Stemmer.Stemmer("english", 0).stemWord(word)))
    return tuple(found)


_split_short = lru_cache(maxsize=8192)(_split)
