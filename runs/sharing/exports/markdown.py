"""Markdown with footnotes. It is written anew from the parsed report, so that what is text on
our page (HTML, a remote image) is also text in whatever opens the file."""

import math
import re
import textwrap

from markdown_it.common.normalize_url import normalizeLink
from markdown_it.tree import SyntaxTreeNode

from runs.evidence.assessment import Assessments
from runs.results import fields, links, records
from runs.seltz.envelope import Output, Source
from runs.sharing.exports.contents import Contents, parts
from runs.sharing.exports.cover import Cover

_SPECIAL = re.compile(r"[\\`*\[\]<>|~#]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
_STARTS_BLOCK = re.compile(r"^([0-9]+(?=[.)](?: |$))|(?=[-+=]))", re.MULTILINE)
_RULES = {"text-align:left": ":--", "text-align:center": ":-:", "text-align:right": "--:"}


def write(output: Output, cover: Cover, assessments: Assessments) -> bytes:
    contents = Contents.read(output, cover, assessments)
    writer = _Writer(contents)
    blocks = [f"# {_line(cover.heading)}", cover.byline + (cover.link and f" <{cover.link}>")]
    blocks += [f"> **{_line(caveat)}**" for caveat in contents.caveats]
    blocks += [writer.blocks(contents.report) or "Seltz returned no report."]
    if contents.rows:
        blocks += ["## Data", writer.data(contents.rows)]
    if table := contents.trail:
        rules = ["---"] * len(table[0])
        blocks += ["## Review trail", _table([[*map(_line, row)] for row in table], rules)]
    if consulted := contents.addresses_besides({source.url for source in writer.labels}):
        blocks += ["## Also consulted", "\n".join(f"- {_address(url)}" for url in consulted)]
    notes = sorted(writer.labels.items(), key=lambda note: note[0].id or math.inf)
    blocks += ["\n".join(f"[^{label}]: {_address(source.url)}" for source, label in notes)]
    return ("\n\n".join(filter(None, blocks)) + "\n").encode()


class _Writer:
    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self.labels: dict[Source, str] = {}

    def blocks(self, parent: SyntaxTreeNode, between: str = "\n\n") -> str:
        return between.join(self.block(node) for node in parent.children)

    def block(self, node: SyntaxTreeNode) -> str:
        match node.type:
            case "heading":
                return f"{'#' * max(int(node.tag[1]), 2)} {self.inline(node)}".replace("\n", " ")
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
        return re.sub(r"(?<!\\)\|", r"\\|", self.inline(node))

    def inline(self, node: SyntaxTreeNode) -> str:
        if node.type == "image":
            label = _line(f"Image: {node.content}")
            return label if node.meta["in_link"] else f"[{label}](<{node.attrs['src']}>)"
        inner = ""
        for child in node.children:
            text = self.inline(child)
            # Side by side, "!" and a link are an image, and a footnote and "(" are a link.
            inner = f"{inner[:-1]}\\!" if inner.endswith("!") and text.startswith("[") else inner
            inner += f"\\{text}" if inner.endswith("]") and text.startswith("(") else text
        match node.type:
            case "text" | "stray_citation":
                return _line(node.content, keep_spaces=True)
            case "citation":
                return self.footnote(self.contents.listed[node.meta["id"]])
            case "softbreak" | "hardbreak":
                return "\n" if node.type == "softbreak" else "\\\n"
            case "code_inline":
                fence, pad = _backticks(node.content, 1), " " * ("`" in node.content)
                return f"{fence}{pad}{node.content}{pad}{fence}"
            case "strong" | "em" | "s":
                return f"{node.markup}{inner}{node.markup}"
            case "link":
                return f"[{inner}](<{node.attrs['href']}>)"
        return inner

    def footnote(self, source: Source) -> str:
        label = self.labels.setdefault(source, str(source.id or f"x{len(self.labels) + 1}"))
        return f"[^{label}]"

    def data(self, rows: list[records.FlatRecord]) -> str:
        columns = records.columns(rows)
        header = [_line(records.heading(name)) for name in columns.values()]
        body = [["; ".join(map(self.value, row.get(name, []))) for name in columns] for row in rows]
        return _table([header, *body], ["---"] * len(columns))

    def value(self, value: fields.Value) -> str:
        words = []
        for part in parts(value, self.contents.has_trail):
            words += [_line(part.text), part.remark and f"*{_line(part.remark)}*"]
            words += ["".join(map(self.footnote, part.sources))]
        return " ".join(filter(None, words))


def _line(text: str, keep_spaces: bool = False) -> str:
    flat = re.sub(r"\s+", " ", text)
    return _SPECIAL.sub(r"\\\g<0>", flat if keep_spaces else flat.strip())


def _address(url: str) -> str:
    return f"<{normalizeLink(url)}>" if links.is_web(url) else _line(url)


def _backticks(code: str, fewest: int) -> str:
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", code))])


def _table(rows: list[list[str]], rules: list[str]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [rows[0], rules, *rows[1:]])
