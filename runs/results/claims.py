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
MAX_NAME = 80
_MARK = "\0"  # Where a footnote stands. Markdown's parser lets none through.
_SOURCE_WORDS = (
    r"(?:sources?|references?|refs?|citations?|bibliography|works cited"
    r"|来源|参考(?:资料|文献)|出典|출처|المصادر|المصدر)"
)
_RUN = r"\0(?:[\s,;，、،]*\0)*"
# With any brackets that hold nothing else. Starting only where space does keeps it linear.
_MARKS = re.compile(
    rf"(?:(?<!\s)\s++)?(?:[(\[（](?:(?:{_SOURCE_WORDS}|see):? ?)?{_RUN}[)\]）]|{_RUN})", re.I
)
# Next to a footnote, a full stop ends the sentence even where it could end an abbreviation.
_SURE_END = re.compile(r"(?:\0[.!?]|[.!?][\"”’)]? ?\0)\s+(?=[\"“(]?[A-Z0-9])")
# Those that research is full of, and that the splitter takes for an end before a figure.
_ABBREVIATION = re.compile(r"\b(?:approx|est|ca|avg|incl|excl|min|max)\. (?=[\d$€£¥~])", re.I)
_REFERENCE = re.compile(r"\s*\0\W*(?![a-z]+ )\w")  # In a list of sources: "[1] https://…".
_ITEM = re.compile(r"\s*(?:[\0•·▪◦‣●✓✔→-]|\d+[.)] |[^:.]{1,30}: )")
_CREDITED_BLOCKS = ("p", "ul", "ol", "table", "blockquote")
_RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_SOURCES = re.compile(rf"\W*{_SOURCE_WORDS}(?:\(s\))?\W*", re.I)
_is_label = re.compile(rf"\W*(?:(?:{_SOURCE_WORDS}|see|see also)\W*)?", re.I).fullmatch


@dataclass(frozen=True, slots=True)
class Claim(Value):
    """It is checked and reviewed as a value is. Its text is its `data`."""

    number: int = 0
    name: str = ""
    context: str = ""
    """Its heading, its place and the sentence before it."""
    place: str = ""
    """In a table or a nested list, such as "Acme, Revenue: ", without which a cell says little."""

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
            if sentence.cited and not _is_label(text):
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
    heading, lead_in, header, row = "", "", list[Token](), list[Token]()
    items: list[str] = []  # The name of each list item that is open.
    credited = _credited(tokens)
    for at, token in enumerate(tokens):
        below = credited.get(at, [])
        if token.type == "table_open":
            header = []
        elif token.type == "tr_close":
            if header and (below or any(map(_cites, [*header, *row]))):
                yield from _row(row, header, heading, below)
            header, row = header or row, []
        elif token.tag == "li":
            items = [*items, ""] if token.nesting > 0 else items[:-1]
        elif token.type == "inline" and tokens[at - 1].tag in ("td", "th"):
            row.append(token)
        elif token.type == "inline":
            name = _name(token)
            if (below or _cites(token)) and not (items and _SOURCES.fullmatch(lead_in)):
                sentences = _sentences(token, heading, items[:-1])
                for sentence in filter(_says_enough, sentences):
                    sentence.cited = sentence.cited or below
                yield token, sentences
            if tokens[at - 1].type == "heading_open":
                heading = name
            if items:
                items[-1] = items[-1] or name
            else:
                lead_in = name


def _credited(tokens: list[Token]) -> dict[int, list[int]]:
    """By index, the footnotes of a paragraph such as "Source: [1]" under that token's block."""
    found = dict[int, list[int]]()
    for at, token in enumerate(tokens):
        if at < 2 or tokens[at - 1].type != "paragraph_open" or not _cites(token):
            continue
        end, words = tokens[at - 2], token.children or []
        if end.nesting < 0 and end.tag in _CREDITED_BLOCKS and _is_label(_text(words)):
            inside, footnotes = at - 3, _footnotes(words)
            while tokens[inside].level > end.level:
                found.setdefault(inside, footnotes)
                inside -= 1
    return found


def _row(
    cells: list[Token], header: list[Token], heading: str, below: list[int]
) -> Iterator[tuple[Token, list[_Sentence]]]:
    """An unmarked cell takes the footnotes of its row's sources, or else of its column or name."""
    name, split, of_row = _name(cells[0]), list[list[_Sentence]](), list[int]()
    for cell, top in zip(cells, header, strict=False):
        sentences = _sentences(cell, heading, [name if split else "", _name(top)])
        if (split and _SOURCES.fullmatch(_name(top))) or _is_label(_name(cell)):
            of_row += _footnotes(cell.children or [])
            for sentence in sentences:
                sentence.cited, sentence.text = [], ""
        split.append(sentences)
    of_name = _footnotes(cells[0].children or [])
    for sentences, top in zip(split[1:], header[1:], strict=False):
        shared = list(dict.fromkeys(of_row or _footnotes(top.children or []) or of_name or below))
        for sentence in sentences:
            sentence.cited = sentence.cited or shared
    return zip(cells, split, strict=False)


def _sentences(inline: Token, heading: str, names: list[str]) -> list[_Sentence]:
    """`names` are those of its row and column, or of the list items that it stands under."""
    passages: list[list[_Sentence]] = []
    for line in _lines(inline.children or []):
        sentences = _split(line.tokens)
        sentences[-1].after += line.after
        if _REFERENCE.match(_spelled(line.tokens)):
            for sentence in sentences:
                sentence.cited = []
        if passages and _goes_on(passages[-1][-1], line.tokens):
            passages[-1] += sentences
        else:
            passages.append(sentences)
    for sentences in passages:
        _share_last_footnotes(sentences)
    found, place = list(chain.from_iterable(passages)), ", ".join(filter(None, names))
    for before, sentence in zip([_Sentence(), *found], found, strict=False):
        sentence.context = _joined(heading, place, before.text)
        sentence.place = place and f"{place}: "
    return found


def _goes_on(before: _Sentence, line: list[Token]) -> bool:
    """Whether a line continues the one before, where it could be an item of its own."""
    spelled = _spelled(line)
    if _MARK in spelled and _is_label(_text(line)):
        return True
    is_item = _ITEM.match(spelled) or any(token.type == "strong_open" for token in line[:2])
    return before.text.endswith((*".!?。", '"', "”")) and not (before.cited or is_item)


def _share_last_footnotes(sentences: list[_Sentence]) -> None:
    """Footnotes at the end cover each unmarked sentence before them, as do the next ones to it."""
    last = following = sentences[-1].cited
    for sentence in reversed(sentences if last else []):
        if sentence.cited:
            following = sentence.cited
        elif _says_enough(sentence):
            sentence.cited = [*following, *last]


def _says_enough(sentence: _Sentence) -> bool:
    return len(sentence.text.encode()) >= MIN_LENGTH or bool(re.search(r"\d", sentence.text))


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
        if token.nesting > 0:
            opened.append(token)
        elif token.nesting < 0:
            del opened[-1:]
        at = end
    for sentence in sentences:
        sentence.text = _text(sentence.tokens)
        sentence.cited = _footnotes(sentence.tokens)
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
    starts = {start + shifts[bisect_right(bare_ends, start) - 1] for start in bare if start}
    starts |= {sure.end() for sure in _SURE_END.finditer(spelled)}
    starts -= {short.end() for short in _ABBREVIATION.finditer(spelled)}
    return sorted((start for start in starts if 0 < start < len(spelled)), reverse=True)


def _joined(*parts: str) -> str:
    return " › ".join(filter(None, parts))


def _cites(inline: Token) -> bool:
    return any(token.type == "citation" for token in inline.children or ())


def _footnotes(tokens: list[Token]) -> list[int]:
    return list(dict.fromkeys(token.meta["id"] for token in tokens if token.type == "citation"))


def _name(inline: Token) -> str:
    """Kept, because a column's is asked for at every row."""
    if "name" not in inline.meta:
        inline.meta["name"] = _text(inline.children or [])[:MAX_NAME].rstrip(":： ")
    return str(inline.meta["name"])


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
