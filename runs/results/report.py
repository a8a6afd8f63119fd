"""A report's Markdown as safe HTML: nothing in it runs, and opening it loads nothing."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from itertools import pairwise
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.renderer import RendererHTML
from markdown_it.rules_block import StateBlock, paragraph
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict

from runs.results import citations, claims, direction, habits, links

# Past its own limit markdown-it drops text. Past ours, which is lower, it becomes a paragraph.
MAX_NESTING = 20
MAX_EMPHASIS = 6
CONTENTS_FROM_LENGTH = 3000
_VISIBLE = {"citation": "", "image": "", "softbreak": " ", "hardbreak": " "}
_CUT = "\0"  # The parser lets none through from a report.
EXTERNAL_LINK = 'target="_blank" rel="noopener noreferrer nofollow"'


@dataclass(frozen=True, slots=True)
class Heading:
    level: int
    anchor: str
    text: str


@dataclass(frozen=True, slots=True)
class Report:
    pieces: list[str]
    """Its HTML, cut so that every second piece is a claim's."""
    claims: list[claims.Claim]
    contents: list[Heading]
    """Empty unless the report is long enough to need a table of contents."""
    citation_counts: Counter[int]

    @property
    def html(self) -> str:
        return "".join(self.pieces)


class Markdown(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return links.is_web(url) or url.startswith("mailto:")


class Renderer(RendererHTML):
    def citation(self, tokens: Sequence[Token], at: int, options: OptionsDict, env: EnvType) -> str:
        number = tokens[at].meta["id"]
        if links.is_web(url := env["linked_out"].get(number, "")):
            return f'<a class="cite" href="{escape(url)}" {EXTERNAL_LINK}>{number}</a>'
        env["counts"][number] += 1
        return (
            f'<a class="cite" href="#source-{number}" id="cite-{number}-{env["counts"][number]}"'
            f' aria-label="Source {number}">{number}</a>'
        )

    def claim_open(self, *_: Any) -> str:
        return _CUT

    claim_close = claim_open

    def stray_citation(self, tokens: Sequence[Token], at: int, *_: Any) -> str:
        text = escape(tokens[at].content)
        return f'<span class="stray" title="This marker matches no source">{text}</span>'

    def link_open(self, tokens: Sequence[Token], at: int, *_: Any) -> str:
        return f'<a href="{escape(str(tokens[at].attrs["href"]))}" {EXTERNAL_LINK}>'

    def image(self, tokens: Sequence[Token], at: int, options: OptionsDict, env: EnvType) -> str:
        label = f"Image: {escape(tokens[at].content)}" if tokens[at].content else "Image"
        if tokens[at].meta["in_link"]:
            return label
        return f'<a href="{escape(str(tokens[at].attrs["src"]))}" {EXTERNAL_LINK}>{label}</a>'

    def table_open(self, tokens: Sequence[Token], at: int, *_: Any) -> str:
        box = 'class="scroll" tabindex="0" role="group" aria-label="Table"'
        return f"<div {box}{self.renderAttrs(tokens[at])}><table>"

    def table_close(self, *_: Any) -> str:
        return "</table></div>"


def _flatten_deep(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    return state.level >= MAX_NESTING - 4 and paragraph(state, start, end, silent)


_md = Markdown("js-default", {"maxNesting": MAX_NESTING}, renderer_cls=Renderer)
_md.use(citations.plugin).use(habits.plugin)
_md.block.ruler.before("table", "flatten_deep", _flatten_deep)


def parse(text: str, urls: Mapping[int, str]) -> list[Token]:
    """`urls` has each source's address by its id."""
    tokens = _md.parse(habits.unfenced(text), {"urls": urls})
    for token in tokens:
        token.children = token.children and list(_shallow(token.children))
        in_link = False
        for child in token.children or ():
            if child.type == "image":
                child.meta["in_link"], child.children = in_link, None
            in_link = (in_link or child.type == "link_open") and child.type != "link_close"
    return tokens


def _shallow(inline: list[Token]) -> Iterator[Token]:
    """Emphasis has no limit in the parser, and the exports recurse into it."""
    depth = 0
    for token in inline:
        depth += token.nesting
        if token.tag not in ("em", "strong", "s") or depth + (token.nesting < 0) <= MAX_EMPHASIS:
            yield token


def text_of(tokens: list[Token]) -> str:
    """What a reader sees, without footnotes: a line for each paragraph, heading or table row."""
    parts = []
    for token in tokens:
        if token.type == "inline":
            parts += [_VISIBLE.get(c.type, c.content) for c in token.children or ()]
        elif token.type in ("fence", "code_block", "html_block"):
            parts += [token.content, "\n"]
        elif token.nesting < 0:
            parts += [" | " if token.tag in ("td", "th") else "\n"]
    lines = (" ".join(line.split()).removesuffix(" |") for line in "".join(parts).split("\n"))
    return "\n".join(filter(None, lines))


def opening(text: str, urls: Mapping[int, str]) -> str:
    """Its first words on one line, passing over headings and notes that are all in italics."""
    tokens = parse(text[:2000], urls)
    prose = [
        token
        for before, token in pairwise([Token("", "", 0), *tokens])
        if before.type != "heading_open" and not re.fullmatch(r"([*_])[^*_]+\1", token.content)
    ]
    return re.sub(r" (?=[.,;:](?: |$))", "", " ".join((text_of(prose) or text_of(tokens)).split()))


def render(text: str, urls: Mapping[int, str], stands_alone: bool = False) -> Report:
    """One that `stands_alone` has no list of sources beside it, so its footnotes open them."""
    tokens, headings = parse(text, urls), list[Heading]()
    found = claims.mark(tokens, urls)
    # The page's own h1 is the question, so the report's top headings become h2.
    shift = 2 - min((int(t.tag[1]) for t in tokens if t.type == "heading_open"), default=2)
    for at, token in enumerate(tokens):
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(int(token.tag[1]) + shift, 6)}"
        if token.type == "heading_open" and not stands_alone:
            token.attrs["id"] = anchor = f"section-{len(headings) + 1}"
            words = [c.content for c in tokens[at + 1].children or () if c.type != "citation"]
            headings.append(Heading(int(token.tag[1]), anchor, "".join(words).strip()))
        elif token.children:
            for before, child in pairwise(token.children):
                if (
                    child.type == "citation"
                    and before.type == "text"
                    and before.content[-1:] == " "
                ):
                    before.content = before.content[:-1] + "\u202f"  # No footnote starts a line.
        elif "style" in token.attrs:  # The content security policy allows no inline style.
            token.attrs = {"class": str(token.attrs["style"]).removeprefix("text-align:")}
    if direction.has_right_to_left(text):
        _set_directions(tokens)
    counts = Counter[int]()
    env = {"counts": counts, "linked_out": urls if stands_alone else {}}
    pieces = _md.renderer.render(tokens, _md.options, env).split(_CUT)
    contents = [heading for heading in headings if heading.level <= 3 and heading.text]
    is_long = len(text) > CONTENTS_FROM_LENGTH and len(contents) >= 3
    return Report(pieces, found, contents if is_long else [], counts)


def _set_directions(tokens: list[Token]) -> None:
    """On lists and tables too, so that their markers and columns start at the right."""
    opened: list[tuple[Token, list[str]]] = []
    for token in tokens:
        if token.nesting > 0:
            opened.append((token, []))
        elif token.nesting < 0:
            block, texts = opened.pop()
            if any(map(str.isalpha, text := " ".join(texts))):
                block.attrs["dir"] = "rtl" if direction.is_right_to_left(text) else "ltr"
        else:
            for _, texts in opened:
                texts.append(token.content[:200])
