"""The pages of docs/ as HTML, with the anchors that GitHub gives their headings."""

import functools
import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from django.conf import settings
from django.urls import reverse
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup

FIRST_PAGE = "analysts"
# By the name of their file. Other pages are reached through links.
CHAPTERS = {
    "first-steps": "First steps",
    "analysts": "For analysts",
    "tables": "Tables",
    "projects": "Projects",
    "matching": "Matching",
    "api": "The API",
    "admin": "For admins",
    "deploy": "Deploying",
}


@dataclass(frozen=True, slots=True)
class Heading:
    level: int
    text: str
    anchor: str


@dataclass(frozen=True, slots=True)
class Page:
    name: str
    title: str
    contents: list[Heading]
    html: Markup


def images() -> dict[str, Path]:
    return {path.name: path for path in (settings.DOCS_DIR / "images").iterdir()}


@functools.cache
def pages() -> dict[str, Page]:
    return {path.stem: _read(path) for path in settings.DOCS_DIR.glob("*.md")}


def _read(path: Path) -> Page:
    markdown = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
    tokens = markdown.parse(path.read_text("utf-8"))
    title, *contents = _anchor_headings(tokens)
    for token in (part for block in tokens for part in (block, *(block.children or []))):
        if found := re.fullmatch(r"([\w-]+)\.md(#.*)?", str(token.attrs.get("href", ""))):
            token.attrs["href"] = reverse("help_page", args=[found[1]]) + (found[2] or "")
        elif token.type == "image":
            token.attrs["src"] = reverse("help_image", args=[Path(str(token.attrs["src"])).name])
        elif style := token.attrs.pop("style", ""):  # The security policy allows none.
            token.attrs["class"] = str(style).removeprefix("text-align:")
    html = markdown.renderer.render(tokens, markdown.options, {})
    html = html.replace("<table>", '<div class="scroll" tabindex="0"><table>')
    html = html.replace("</table>", "</table></div>")
    return Page(path.stem, title.text, contents, Markup(html))


def _anchor_headings(tokens: list[Token]) -> list[Heading]:
    headings, seen = [], Counter[str]()
    for opening, inline in pairwise(tokens):
        if opening.type == "heading_open":
            text = "".join(part.content for part in inline.children or [])
            slug = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
            opening.attrs["id"] = anchor = f"{slug}-{seen[slug]}" if seen[slug] else slug
            seen[slug] += 1
            headings.append(Heading(int(opening.tag[1]), text, anchor))
    return headings
