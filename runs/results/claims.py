"""A report as claims: each sentence, list item or table cell, with the sources that it cites.

`mark` puts `claim_open` and `claim_close` tokens around each, for pages and exports to draw.
"""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain

import sentencex
from markdown_it.token import Token

from runs.results.fields import Value
from runs.seltz.envelope import Source

KEY_PREFIX = "~claim "  # No value's key has a `~` before a letter.
# An unmarked scrap shorter than this, with no figure, is a label such as "Outlook."
MIN_LENGTH = 25
_MARK = "\0"  # Where a footnote stands. Markdown's parser lets none through.
_MARKS = re.compile(r"\s*\0(?:[\s,;]*\0)*")
# Next to a footnote, a full stop ends the sentence even where it could end an abbreviation.
_SURE_END = re.compile(r"(?:\0[.!?]|[.!?][\"”’)]? ?\0)\s+(?=[\"“(]?[A-Z0-9])")
_REFERENCE = re.compile(r"\s*\0\W*\w")  # An entry in a list of sources: "[1] https://…".
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_ONLY_A_LABEL = re.compile(r"\W*(?:(?:sources?|references?|citations?|see|see also)\W*)?", re.I)


@dataclass(frozen=True, slots=True)
class Claim(Value):
    """It is checked and reviewed as a value is. Its text is its `data`."""

    number: int = 0
    name: str = ""
    context: str = ""
    """Its heading, its place and the sentence before it."""
    place: str = ""
    """In a table, such as "Acme, Revenue: ", without which a cell says little."""

    @property
    def key(self) -> str:
        """Made of its words, so that a review can never pass to another sentence."""
        return self.name

    @property
    def label(self) -> str:
        return f"Claim {self.number}"

    @property
    def anchor(self) -> str:
        return f"claim-{self.number}"


def is_claim(key: str) -> bool:
    return key.startswith(KEY_PREFIX)


def named(key: str) -> Claim:
    """As much of a claim as its key tells, which saves parsing the report."""
    return Claim((), "", key.split(" ", 2)[2], (), name=key)


@dataclass(slots=True)
class _Sentence:
    tokens: list[Token] = field(default_factory=list)
    after: list[Token] = field(default_factory=list)
    """The space or line break that follows it."""
    text: str = ""
    cited: list[int] = field(default_factory=list)
    context: str = ""
    place: str = ""


def mark(tokens: list[Token], urls: Mapping[int, str]) -> list[Claim]:
    claims, seen = list[Claim](), Counter[str]()
    for inline, sentences in _blocks(tokens):
        inline.children = []
        for sentence in sentences:
            inner, text = sentence.tokens, sentence.text
            if sentence.cited and not _ONLY_A_LABEL.fullmatch(text):
                seen[text] += 1
                sources = tuple(Source(n, urls[n]) for n in dict.fromkeys(sentence.cited))
                key = f"{KEY_PREFIX}{seen[text]} {text}"
                where = len(claims) + 1, key, sentence.context, sentence.place
                claims.append(claim := Claim((), "", text, sources, None, *where))
                opening = Token("claim_open", "", 1, meta={"claim": claim})
                inner = [opening, *inner, Token("claim_close", "", -1, meta={"claim": claim})]
            inline.children += [*inner, *sentence.after]
    return claims


def _blocks(tokens: list[Token]) -> Iterator[tuple[Token, list[_Sentence]]]:
    """Each paragraph, heading or cell that may hold a claim, as sentences."""
    heading, header, row = "", list[Token](), list[Token]()
    for at, token in enumerate(tokens):
        if token.type == "table_open":
            header = []
        elif token.type == "tr_close":
            if any(map(_cites, row)):
                yield from _row(row, header or row, heading)
            header, row = header or row, []
        elif token.type == "inline" and tokens[at - 1].tag in ("td", "th"):
            row.append(token)
        elif token.type == "inline":
            if _cites(token):
                yield token, _sentences(token, heading)
            if tokens[at - 1].type == "heading_open":
                heading = _text(token.children or [])


def _row(
    cells: list[Token], header: list[Token], heading: str
) -> Iterator[tuple[Token, list[_Sentence]]]:
    name, split = _text(cells[0].children or [])[:80], list[list[_Sentence]]()
    for cell, top in zip(cells, header, strict=False):
        place = ", ".join(filter(None, [name if split else "", _text(top.children or [])[:80]]))
        split.append(_sentences(cell, _joined(heading, place), place and f"{place}: "))
    # A column of nothing but footnotes speaks for the rest of its row.
    bare = (s for sentences in split for s in sentences if _ONLY_A_LABEL.fullmatch(s.text))
    shared = [number for sentence in bare for number in sentence.cited]
    for sentence in chain.from_iterable(split[1:]):
        sentence.cited = sentence.cited or shared
    return zip(cells, split, strict=False)


def _sentences(inline: Token, context: str, place: str = "") -> list[_Sentence]:
    found: list[_Sentence] = []
    for line in _lines(inline.children or []):
        sentences = _split(line.tokens)
        sentences[-1].after += line.after
        if _REFERENCE.match(_spelled(line.tokens)):
            for sentence in sentences:
                sentence.cited = []
        _share_last_footnotes(sentences)
        found += sentences
    for before, sentence in zip([_Sentence(), *found], found, strict=False):
        sentence.context, sentence.place = _joined(context, before.text), place
    return found


def _share_last_footnotes(sentences: list[_Sentence]) -> None:
    """Footnotes at the end cover each unmarked sentence before them, as do the next ones to it."""
    last = following = sentences[-1].cited
    for sentence in reversed(sentences if last else []):
        if sentence.cited:
            following = sentence.cited
        elif len(sentence.text.encode()) >= MIN_LENGTH or re.search(r"\d", sentence.text):
            sentence.cited = [*following, *last]


def _lines(tokens: list[Token]) -> list[_Sentence]:
    lines, depth = [_Sentence()], 0
    for token in tokens:
        depth += token.nesting
        if token.type == "hardbreak" and not depth:
            lines[-1].after.append(token)
            lines.append(_Sentence())
        else:
            lines[-1].tokens.append(token)
    return lines


def _split(tokens: list[Token]) -> list[_Sentence]:
    """Emphasis that runs over a sentence's end is closed there and opened again."""
    starts, at = _starts(_spelled(tokens)), 0
    sentences, opened = [_Sentence()], list[Token]()
    for token in tokens:
        end = at + len(_spelling(token))
        while starts and token.nesting >= 0 and starts[-1] < end + token.nesting:
            cut = starts.pop() - at
            if (cut and token.type != "text") or any(t.type == "link_open" for t in opened):
                continue
            if cut:
                sentences[-1].tokens.append(Token("text", "", 0, content=token.content[:cut]))
                token, at = Token("text", "", 0, content=token.content[cut:]), at + cut
            _close(sentences[-1], opened)
            sentences.append(_Sentence(list(opened)))
        sentences[-1].tokens.append(token)
        opened = [*opened, token] if token.nesting > 0 else opened[: len(opened) + token.nesting]
        at = end
    for sentence in sentences:
        sentence.text = _text(sentence.tokens)
        sentence.cited = [t.meta["id"] for t in sentence.tokens if t.type == "citation"]
    return sentences


def _close(sentence: _Sentence, opened: list[Token]) -> None:
    last = sentence.tokens[-1]
    if last.type == "softbreak":
        sentence.after.append(sentence.tokens.pop())
    elif last.type == "text" and last.content.endswith(" "):
        sentence.tokens[-1] = Token("text", "", 0, content=last.content.rstrip(" "))
        sentence.after.append(Token("text", "", 0, content=" "))
    sentence.tokens += [
        Token(t.type.replace("_open", "_close"), t.tag, -1, markup=t.markup) for t in opened[::-1]
    ]


def _starts(spelled: str) -> list[int]:
    """Where each later sentence begins, last first. A footnote goes with what it follows."""
    pieces = _MARKS.split(spelled)
    bare_ends, shifts = [0], [0]
    for piece, marks in zip(pieces, _MARKS.findall(spelled), strict=False):
        bare_ends.append(bare_ends[-1] + len(piece))
        shifts.append(shifts[-1] + len(marks))
    bare = (s["start_index"] for s in sentencex.get_sentence_boundaries("en", "".join(pieces)))
    starts = {start + shifts[bisect_right(bare_ends, start) - 1] for start in bare}
    starts |= {sure.end() for sure in _SURE_END.finditer(spelled)}
    return sorted((start for start in starts if 0 < start < len(spelled)), reverse=True)


def _joined(*parts: str) -> str:
    return " › ".join(filter(None, parts))


def _cites(inline: Token) -> bool:
    return any(token.type == "citation" for token in inline.children or ())


def _spelling(token: Token) -> str:
    if token.type in ("citation", "stray_citation"):
        return _MARK
    return " " if token.type.endswith("break") else "" if token.type == "image" else token.content


def _spelled(tokens: list[Token]) -> str:
    return "".join(map(_spelling, tokens))


def _text(tokens: list[Token]) -> str:
    spelled = (
        _spelling(token).translate(_RAISED if at and tokens[at - 1].type == "sup_open" else {})
        for at, token in enumerate(tokens)
    )
    return " ".join(_MARKS.sub("", "".join(spelled)).split())
