"""A fetched page as its reader sees it, prepared for searching."""

import functools
import html
import re
import unicodedata
from bisect import bisect_right

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from runs.results import report

Span = tuple[int, int]

_PLAIN = str.maketrans(
    dict.fromkeys("‘’‚‛ʼ´`′", "'")
    | dict.fromkeys("“”„‟«»″", '"')
    | dict.fromkeys("‐‑‒–−", "-")
    | {"\u066a": "%", "\u066b": ".", "\u066c": ","}  # Arabic
    | {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th", "ð": "d", "―": "—"}
)
_HIDDEN = re.compile(
    r"""<!--.*?(?:-->|\Z) | <(script|style)\b.*?(?:</\1>|\Z)
      | <(\w+)\b[^<>]{0,300}(?:\shidden[\s=>]|display:\s?none).*?(?:</\2>|\Z)
      | ~~[^~\n]{1,200}~~                                   # struck out
      | <sup>[0-9,\s]{1,20}</sup> | \[?\[[0-9]{1,3}\]\]?\(\#[^\s()]{0,100}\)  # footnotes
    """,
    re.DOTALL | re.IGNORECASE | re.VERBOSE,
)
_BREAKING_TAG = re.compile(r"</?(?:br|p|div|t[dhr]|li|h[1-6]|su[bp])\b[^<>]*>", re.I)
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_FOOTNOTE = re.compile(r"\[\^?[0-9]{1,3}(?:, [0-9]{1,3}){0,20}\]")
_PLAIN_LINK = re.compile(r"(?<!!)\[([^\[\]]*)\]\([\w:/.?&=%#+,~@;-]*\)")
_MARKUP = re.compile(r"[\\`*_~\[<\n]|&[#\w]")
_NOT_ASCII = re.compile(r"[^\0-\x7f]")
_ADDRESS = re.compile(r"(?:https?://|www\.)\S+|(?<![\w.+-])[\w.+-]+@[\w.-]+")
_CONTINENTAL = re.compile(
    r"\b(?:der|die|das|und|mit|von|im|rund|les?|la|des?|du|et|el|en|y|del|di|il|da|em|het|een|van"
    r"|och|og|på|mio|mrd|beträgt|betrug|beschäftigt|mitarbeiter\w*)\b"
)
_ENGLISH = re.compile(r"\b(?:the|and|of|in|to|for|with|is|was|at|by|its|has)\b")


class _AnyLink(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return True  # Never rendered. Whatever the address, it is not visible text.

    def normalizeLink(self, url: str) -> str:
        return url


def _inline(state: StateCore) -> None:
    """Most lines are words and plain links, which need none of the slow inline parser."""
    for token in state.tokens:
        if token.type == "inline":
            words = _PLAIN_LINK.sub(r"\1", token.content)
            if _MARKUP.search(words):
                token.children = state.md.inline.parse(token.content, state.md, state.env, [])
            else:
                token.children = [Token("text", "", 0, content=words)]


_md = _AnyLink("js-default", {"html": True, "maxNesting": report.MAX_NESTING})
_md.core.ruler.at("inline", _inline)


@functools.cache
def _fold_character(character: str) -> str:
    if unicodedata.category(character) == "Cf":
        return ""
    if character.isdecimal():
        return str(int(character))
    if character in "¹²³⁰⁴⁵⁶⁷⁸⁹½¼¾™®©":  # Not part of the word or number that they follow.
        return "°"
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", character.translate(_PLAIN)))
    return unicodedata.normalize("NFC", bare).casefold().translate(_PLAIN)


@functools.cache
def _fold_keeping_case(character: str) -> str:
    folded = _fold_character(character)
    capital = folded.capitalize()
    return capital if character.isupper() and len(capital) == len(folded) else folded


def fold(text: str) -> str:
    """Without letter case, accents, or typographic quotes and dashes."""
    if not text.isascii():
        text = _NOT_ASCII.sub(lambda found: _fold_character(found[0]), text)
    return text.lower()


def visible_text(markdown: str) -> str:
    tokens = _md.parse(_HIDDEN.sub("", markdown))
    for token in tokens:
        for part in (token, *(token.children or ())):
            if part.type.startswith("html_"):
                part.content = html.unescape(_TAG.sub("", _BREAKING_TAG.sub("\n", part.content)))
    return unicodedata.normalize("NFC", _FOOTNOTE.sub("", report.text_of(tokens)))


class SearchableText:
    def __init__(self, text: str) -> None:
        self.text = text
        self.folded = fold(text)

    @functools.cached_property
    def prose(self) -> str:
        """`folded` with web and mail addresses blanked out."""
        return _ADDRESS.sub(lambda address: "\0" * len(address[0]), self.folded)

    @functools.cached_property
    def cased(self) -> str:
        """`folded` with its capitals, and at the same positions."""
        return self.text if self.text.isascii() else "".join(map(_fold_keeping_case, self.text))

    @functools.cached_property
    def words(self) -> set[str]:
        """Those of `cased`."""
        return set(re.findall(r"\w+", self.cased))

    @functools.cached_property
    def is_continental(self) -> bool:
        """Whether its language writes 1.234 for a thousand and more."""
        sample = self.text[:20_000].lower()
        return len(_CONTINENTAL.findall(sample)) > len(_ENGLISH.findall(sample))

    @functools.cached_property
    def _resized(self) -> list[tuple[int, int, int]]:
        """Where each character that folds to more or fewer starts and ends, and where it was."""
        odd = "".join(c for c in set(self.text) if len(_fold_character(c)) != 1)
        resized, shift = [(0, 0, -1)], 0
        for found in re.finditer(f"[{odd}]", self.text) if odd else ():
            at, length = found.start(), len(_fold_character(found[0]))
            resized.append((at + shift, at + shift + length, at))
            shift += length - 1
        return resized

    def alike(self, text: str) -> "SearchableText":
        """A few words, to be read as being in this text's language."""
        other = SearchableText(text)
        other.is_continental = self.is_continental
        return other

    def origin(self, folded_at: int) -> int:
        index = bisect_right(self._resized, folded_at, key=lambda resized: resized[0])
        _, end, at = self._resized[index - 1]
        return at if folded_at < end else at + 1 + folded_at - end

    def original(self, start: int, end: int) -> str:
        """What stands in `text` for this stretch of `folded`."""
        return self.text[self.origin(max(start, 0)) : self.origin(min(end, len(self.folded)))]
