"""A line of each found document around its match, cut from text that was stored when indexing."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cache, lru_cache
from html import escape
from itertools import chain
from os.path import commonprefix

from django.db import connection
from django.db.models import QuerySet, TextField
from django.db.models.expressions import RawSQL
from markupsafe import Markup

from runs.models import SearchDocument
from runs.models.prepared import prepared
from runs.search import words
from runs.search.query import Query, Term

BEFORE, LENGTH = 45, 140
# Most matches come early, so a long text is read only as far as it must be.
READS = (6000, 40_000, 10**9)
_GAP = r"(?:['’]s)?(?:[^\w\n]|_){0,12}"
_MARKS = f"[{words.IGNORED}]*"
_ENDING = r"[^\W\d_]*"


def of(document_ids: Collection[int], query: Query) -> dict[int, Markup]:
    """As HTML, with the matching words marked."""
    found, left = dict[int, Markup](), list(document_ids)
    # A pattern that allows for accents takes longer to compile than all the rest of a search.
    for size, has_accents in [*((size, False) for size in READS), (READS[-1], True)]:
        if not left:
            break
        texts, left = _openings(size, ids=left), []
        finders = [_finder(term, has_accents) for term in query.wanted]
        for document_id, text in texts:
            at = next((first for each in finders if (first := each.first(text)) is not None), None)
            is_cut_off = len(text) == size and (at is None or at > size - LENGTH)
            if finders and (is_cut_off or (at is None and not has_accents)):
                left.append(document_id)
            else:
                found[document_id] = _cut(text, at or 0, finders)
    return found


class _Finder:
    """A loose pattern leads quickly to the likely places, and the term's own rules judge them."""

    def __init__(self, term: Term, has_accents: bool) -> None:
        self.term, self.is_joined = term, bool(words.is_joined(term.typed[0]))
        pairs = zip(term.typed, term.stems, strict=True)
        pieces = [_loosely(word, stem, has_accents) for word, stem in pairs]
        if words.is_joined(last := term.typed[-1]):
            pieces += map(_any_form, last[1:])
        self.pattern = re.compile(_GAP.join(pieces))
        is_plain = _is_plain(term.typed[0]) and not has_accents
        self.root = _root(term.typed[0], term.stems[0]).encode() if is_plain else b""

    def first(self, text: str) -> int | None:
        # Looking for bytes is several times quicker than any pattern.
        likely = text.encode("ascii", "replace").lower().find(self.root) if self.root else 0
        return next((start for start, _ in self.spans(text, likely)), None) if likely >= 0 else None

    def spans(self, text: str, at: int = 0) -> Iterator[tuple[int, int]]:
        for match in self.pattern.finditer(text, at):
            start, end = match.span()
            before = text[start - 1 : start]
            is_inside = before.isdigit() if text[start].isdigit() else before.isalpha()
            is_start = self.is_joined or not is_inside or words.is_joined(before)
            if is_start and self.term.matches(match[0]):
                yield start, end


_finder = lru_cache(maxsize=256)(_Finder)


def _loosely(word: str, stem: str, has_accents: bool) -> str:
    if words.is_joined(word):
        return _any_form(word[0])
    if word[0].isdigit():
        return "[,'’\xa0\u2009\u202f]?".join(map(_any_form, word)) + r"(?:[.,]?\d)*"
    root = _root(word, stem)
    if _is_plain(word) and not has_accents:
        return "".join(f"[{c}{c.upper()}]" for c in root) + _ENDING + r"(?:\+\+)?"
    letters = ("(?:[sS]{2}|ß)" if c == "ss" else _any_form(c) for c in re.findall("ss|.", root))
    ending = _ENDING if word.isascii() else r"[^\s\d!-/:-@\[-`{-~’”]*"
    return _MARKS.join(letters) + ending + (r"" if word[-1] in "+#" else r"(?:\+\+)?")


def _root(word: str, stem: str) -> str:
    """What all its forms begin with."""
    root = commonprefix([word, stem])  # noqa: RUF071
    # "Hoping" has the stem "hope", and "ability" that of "able".
    return root[:-1] if len(root) > 2 and root[-1] in "eil" else root


def _is_plain(word: str) -> bool:
    return word.isascii() and word.isalpha()


def _any_form(character: str) -> str:
    return f"[{re.escape(character + _forms().get(character, ''))}]"


@cache
def _forms() -> dict[str, str]:
    """The capital, accented and full-width forms of each letter."""
    forms = defaultdict[str, str](str)
    for code in chain(range(0x41, 0x700), range(0x1E00, 0x2090), range(0xFF01, 0xFFA0)):
        if (folded := words.fold(chr(code))) != chr(code):
            forms[folded] += chr(code)
    return dict(forms)


@prepared
def _openings(size: int, ids: list[int]) -> QuerySet[SearchDocument, tuple[int, str]]:
    """At least `size` characters of each text."""
    opening = f"substr(text, 1, {size})"
    if connection.vendor == "postgresql":  # It counts characters slowly, and bytes at once.
        opening = f"CASE WHEN octet_length(text) < {size} * 2::int8 THEN text ELSE {opening} END"
    found = SearchDocument.objects.filter(pk__in=ids)
    return found.values_list("id", RawSQL(opening, (), TextField()))


def _cut(text: str, at: int, finders: list[_Finder]) -> Markup:
    start = text.rfind("\n", 0, at) + 1
    is_cut = at - start > BEFORE
    if is_cut:
        start = text.find(" ", at - BEFORE, at) + 1 or at - BEFORE // 2
    end = start + LENGTH
    if end < len(text):
        end = max(text.rfind(" ", end - 20, end), 0) or end
    line, pieces, done = text[start:end], ["…" * is_cut], 0
    for first, last in sorted(span for finder in finders for span in finder.spans(line)):
        if first >= done:
            pieces += [escape(line[done:first]), "<mark>", escape(line[first:last]), "</mark>"]
            done = last
    pieces += [escape(line[done:]), "…" * (end < len(text))]
    return Markup("".join(pieces).replace("\n", " · "))
