"""Markdown with footnotes. It is written anew from the parsed report, so that what is text on
our page (HTML, a remote image) is also text in whatever opens the file."""

import re
import textwrap

from markdown_it.common.normalize_url import normalizeLink
from markdown_it.tree import SyntaxTreeNode

from runs.evidence.assessment import Assessments
from runs.results import fields, links, records
from runs.seltz.envelope import Output, Source
from runs.sharing.exports.cover import Cover, checked, remark, report_tree

_SPECIAL = re.compile(r"[\\`*\[\]<>|~#]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")
_STARTS_BLOCK = re.compile(r"^([0-9]+(?=[.)](?: |$))|(?=[-+=]))", re.MULTILINE)
_RULES = {"text-align:left": ":--", "text-align:center": ":-:", "text-align:right": "--:"}


def write(output: Output, cover: Cover, assessments: Assessments) -> bytes:
    writer = _Writer(assessments)
    parts = [f"# {_line(cover.question)}", f"{cover.byline} <{cover.link}>"]
    parts += [f"> **{_line(caveat)}**" for caveat in cover.caveats]
    parts += [writer.blocks(report_tree(output)) or "Seltz returned no report."]
    if (data := fields.read(output)) and data.root:
        parts += ["## Data", writer.data(records.rows(data.root))]
        if table := checked(data, assessments):
            parts += ["## Evidence", _table([[*map(_line, row)] for row in table], ["---"] * 4)]
    listed = {source.id: source for source in output.sources}
    if consulted := [source for source in output.sources if source.id not in writer.cited]:
        parts += ["## Also consulted", "\n".join(f"- {_address(source)}" for source in consulted)]
    parts += ["\n".join(f"[^{n}]: {_address(listed[n])}" for n in sorted(writer.cited))]
    return ("\n\n".join(filter(None, parts)) + "\n").encode()


class _Writer:
    def __init__(self, assessments: Assessments) -> None:
        self.assessments = assessments
        self.cited: set[int] = set()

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
                return self.footnote(node.meta["id"])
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

    def footnote(self, number: int) -> str:
        self.cited.add(number)
        return f"[^{number}]"

    def data(self, rows: list[records.Row]) -> str:
        columns = records.columns(rows)
        body = [["; ".join(map(self.value, row.get(name, []))) for name in columns] for row in rows]
        return _table([[_line(name) for name in columns.values()], *body], ["---"] * len(columns))

    def value(self, value: fields.Value) -> str:
        wrong = _line(remark(value, self.assessments), keep_spaces=True)
        if value.data is None:
            return f"*not found*{wrong}"
        notes = [self.footnote(s.id) if s.id else f" {_address(s)} " for s in value.sources]
        return f"{_line(value.text)} {''.join(notes) or '*(uncited)*'}{wrong}"


def _line(text: str, keep_spaces: bool = False) -> str:
    flat = re.sub(r"\s+", " ", text)
    return _SPECIAL.sub(r"\\\g<0>", flat if keep_spaces else flat.strip())


def _address(source: Source) -> str:
    return f"<{normalizeLink(source.url)}>" if links.is_web(source.url) else _line(source.url)


def _backticks(code: str, fewest: int) -> str:
    return "`" * max([fewest, *(len(run) + 1 for run in re.findall("`+", code))])


def _table(rows: list[list[str]], rules: list[str]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [rows[0], rules, *rows[1:]])
