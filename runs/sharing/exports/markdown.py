"""Markdown with footnotes. It is written anew from the parsed report, so that what is text on
our page (HTML, a remote image) is also text in whatever opens the file."""

import re
import textwrap
from collections.abc import Iterator, Sequence

from markdown_it.common.normalize_url import normalizeLink
from markdown_it.tree import SyntaxTreeNode

from runs.results import fields, links, records
from runs.seltz.envelope import Source
from runs.sharing.exports.contents import Contents, parts, source_of, uncited

_SPECIAL = re.compile(r"[\\`*\[\]<>|~#]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
_STARTS_BLOCK = re.compile(r"^([0-9]+(?=[.)](?: |$))|(?=[-+=]))", re.MULTILINE)
_EMPHASES = ("strong", "em", "s")
_RULES = {"text-align:left": ":--", "text-align:center": ":-:", "text-align:right": "--:"}


def write(thread: Sequence[Contents]) -> bytes:
    writer, blocks = _Writer(keeps_numbers=len(thread) == 1), list[str]()
    for contents in thread:
        blocks += writer.run(contents)
    if consulted := uncited(thread, writer.labels):
        blocks += ["## Also consulted", "\n".join(f"- {_address(url)}" for url in consulted)]
    notes = sorted(writer.labels.items(), key=lambda note: (len(note[1]), note[1]))
    blocks += ["\n".join(f"[^{label}]: {_address(url)}" for url, label in notes)]
    return ("\n\n".join(filter(None, blocks)) + "\n").encode()


class _Writer:
    contents: Contents

    def __init__(self, keeps_numbers: bool) -> None:
        """Each run numbers its sources from 1, so a thread's are numbered anew."""
        self.keeps_numbers = keeps_numbers
        self.labels: dict[str, str] = {}

    def run(self, contents: Contents) -> Iterator[str]:
        self.contents, cover = contents, contents.cover
        yield f"# {escape(cover.heading)}"
        yield cover.byline + (cover.link and f" <{cover.link}>")
        yield contents.passage and f"> About: {escape(contents.passage)}"
        yield from (f"> **{escape(caveat)}**" for caveat in contents.caveats)
        yield self.blocks(contents.report) or "Seltz returned no report."
        if contents.rows:
            yield from ("## Data", self.data(contents.rows))
        if table := contents.trail:
            yield "## Review trail"
            yield _table([[*map(escape, row)] for row in table], ["---"] * len(table[0]))

    def blocks(self, parent: SyntaxTreeNode, between: str = "\n\n") -> str:
        return between.join(self.block(node) for node in parent.children)

    def block(self, node: SyntaxTreeNode) -> str:
        match node.type:
            case "heading":
                return f"{'#' * max(int(node.tag[1]), 2)} {self.cell(node)}"
            case "bullet_list" | "ordered_list":
                start = int(node.attrs.get("start", 1))
                return "\n".join(self.item(item, n) for n, item in enumerate(node.children, start))
            case "blockquote":
                return textwrap.indent(self.blocks(node), "> ", lambda _: True)
            case "fence" | "code_block":
                fence = _backticks(node.content, 3)
                return f"{fence}\n{node.content.removesuffix(chr(10))}\n{fence}"
            case "table":
                rows = [row for part in node.children for row in part.children]
                rules = [
                    _RULES.get(str(cell.attrs.get("style")), "---") for cell in rows[0].children
                ]
                return _table([[self.cell(cell) for cell in row.children] for row in rows], rules)
            case "hr":
                return "***"
        # A colon after a footnote that starts a line would make it a definition.
        return _STARTS_BLOCK.sub(r"\1\\", self.inline(node)).replace("]:", "]\\:")

    def item(self, node: SyntaxTreeNode, number: int) -> str:
        marker = f"{number}. " if node.markup in ".)" else "- "
        is_tight = all(child.hidden or child.type.endswith("_list") for child in node.children)
        text = self.blocks(node, "\n" if is_tight else "\n\n")
        return marker + textwrap.indent(text, " " * len(marker)).lstrip(" ")

    def cell(self, node: SyntaxTreeNode) -> str:
        return (
            re.sub(r"(?<!\\)\|", r"\\|", self.inline(node))
            .replace("\\\n", "<br>")
            .replace("\n", " ")
        )

    def inline(self, node: SyntaxTreeNode) -> str:
        if node.type == "image":
            label = escape(f"Image: {node.content}")
            return label if node.meta["in_link"] else f"[{label}](<{node.attrs['src']}>)"
        inner, follows_emphasis = "", False
        for child in node.children:
            text, is_emphasis = self.inline(child), child.type in _EMPHASES
            # Between a letter and punctuation, as in CJK, emphasis shows its asterisks.
            # Readers take a letter that is written as an entity for punctuation.
            if follows_emphasis and text[:1].isalnum() and not inner.rstrip("*_~")[-1:].isalnum():
                text = f"&#{ord(text[0])};{text[1:]}"
            if is_emphasis and inner[-1:].isalnum() and not text.lstrip("*_~")[:1].isalnum():
                inner = f"{inner[:-1]}&#{ord(inner[-1])};"
            follows_emphasis = is_emphasis
            # Side by side, "!" and a link are an image, and a footnote and "(" are a link.
            inner = f"{inner[:-1]}\\!" if inner.endswith("!") and text.startswith("[") else inner
            inner += f"\\{text}" if inner.endswith("]") and text.startswith("(") else text
        match node.type:
            case "text" | "stray_citation":
                return escape(node.content, keep_spaces=True)
            case "citation":
                return self.footnote(source_of(node, self.contents.listed))
            case "softbreak" | "hardbreak":
                return "\n" if node.type == "softbreak" else "\\\n"
            case "code_inline":
                fence, pad = _backticks(node.content, 1), " " * ("`" in node.content)
                return f"{fence}{pad}{node.content}{pad}{fence}"
            case "strong" | "em" | "s":
                return f"{node.markup}{inner}{node.markup}"
            case "sub" | "sup":
                return f"<{node.type}>{inner}</{node.type}>"
            case "link":
                return f"[{inner}](<{node.attrs['href']}>)"
        return inner

    def footnote(self, source: Source) -> str:
        number = len(self.labels) + 1
        label = (source.id or f"x{number}") if self.keeps_numbers else number
        return f"[^{self.labels.setdefault(source.url, str(label))}]"

    def data(self, rows: list[records.FlatRecord]) -> str:
        columns = records.columns(rows)
        header = [escape(records.heading(name)) for name in columns.values()]
        body = [["; ".join(map(self.value, row.get(name, []))) for name in columns] for row in rows]
        return _table([header, *body], ["---"] * len(columns))

    def value(self, value: fields.Value) -> str:
        words = []
        for part in parts(value, self.contents.cover.has_trail):
            words += [escape(part.text), part.remark and f"*{escape(part.remark)}*"]
            words += ["".join(map(self.footnote, part.sources))]
        return " ".join(filter(None, words))


def escape(text: str, keep_spaces: bool = False) -> str:
    flat = re.sub(r"\s+", " ", text)
    return _SPECIAL.sub(r"\\\g<0>", flat if keep_spaces else flat.strip())


def _address(url: str) -> str:
    return f"<{normalizeLink(url)}>" if links.is_web(url) else escape(url)


def _backticks(code: str, fewest: int) -> str:
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", code))])


def _table(rows: list[list[str]], rules: list[str]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [rows[0], rules, *rows[1:]])
