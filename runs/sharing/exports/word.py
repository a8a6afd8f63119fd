"""A Word document, with each source in a footnote."""

import math
from collections.abc import Iterable, Iterator
from itertools import zip_longest

from markdown_it.tree import SyntaxTreeNode

from runs.evidence.assessment import Assessments
from runs.results import records
from runs.results.fields import Value
from runs.seltz.envelope import Output
from runs.sharing.exports.contents import Contents
from runs.sharing.exports.cover import Cover
from runs.sharing.exports.wordfile import WordFile
from runs.sharing.exports.wordxml import cell, indent, paragraph, run, table

# What a page has room for. Word itself opens no table with more than 63 columns.
MAX_DATA_COLUMNS = 6
MAX_REPORT_COLUMNS = 8
MAX_UNBROKEN_LINES = 20


def write(output: Output, cover: Cover, assessments: Assessments) -> bytes:
    writer = _Writer(Contents.read(output, cover, assessments))
    return writer.file.save("".join(writer.body(cover)), cover)


class _Writer:
    """Footnotes are numbered as they are made, so all text is made in reading order."""

    def __init__(self, contents: Contents) -> None:
        self.contents, self.file = contents, WordFile()

    def body(self, cover: Cover) -> Iterator[str]:
        contents, file = self.contents, self.file
        yield paragraph(run(cover.heading), "Title" if len(cover.heading) < 300 else "Normal")
        link = cover.link and run(" ") + file.text("Open in seltzdash", cover.link)
        yield paragraph(run(cover.byline) + link)
        yield from (paragraph(run(caveat, "strong")) for caveat in contents.caveats)
        yield self.blocks(contents.report.children)
        if contents.rows:
            yield _heading("Data")
            yield from self.data(contents.rows)
        if contents.trail:
            header, *rows = contents.trail
            yield _heading("Review trail")
            yield table([_header(header), *([cell(run(text)) for text in row] for row in rows)])
        yield from self.addresses("Sources", {url: f"{n}.\t" for url, n in file.numbers.items()})
        consulted = contents.addresses_besides(file.numbers)
        yield from self.addresses("Also consulted", dict.fromkeys(consulted, "•\t"))

    def blocks(self, nodes: Iterable[SyntaxTreeNode], depth: int = 0, style: str = "Normal") -> str:
        return "".join(self.block(node, depth, style) for node in nodes)

    def block(self, node: SyntaxTreeNode, depth: int, style: str) -> str:
        match node.type:
            case "heading":
                return paragraph(self.inline(node), f"Heading{max(int(node.tag[1]) - 1, 1)}")
            case "paragraph":
                return paragraph(self.inline(node), style, indent(depth))
            case "bullet_list" | "ordered_list":
                return "".join(
                    self.item(item, f"{number}." if node.type == "ordered_list" else "•", depth + 1)
                    for number, item in enumerate(node.children, int(node.attrs.get("start", 1)))
                )
            case "blockquote":
                return self.blocks(node.children, depth + 1, "Quote")
            case "fence" | "code_block":
                return paragraph(run(node.content.rstrip("\n"), "code"), "Normal", indent(depth))
            case "table":
                rows = [row.children for part in node.children for row in part.children]
                return "".join(
                    table([[self.cell(row[column]) for column in band] for row in rows])
                    for band in _bands(len(rows[0]))
                )
        return ""

    def item(self, node: SyntaxTreeNode, marker: str, depth: int) -> str:
        # Typed markers, because Word's own numbering would run on from one list into the next.
        runs, rest = run(f"{marker}\t"), node.children
        if rest and rest[0].type == "paragraph":
            runs, rest = runs + self.inline(rest[0]), rest[1:]
        first = paragraph(runs, "Normal", '<w:spacing w:after="80"/>', indent(depth, hanging=True))
        return first + self.blocks(rest, depth)

    def cell(self, node: SyntaxTreeNode) -> str:
        align = str(node.attrs.get("style", "left")).removeprefix("text-align:")
        is_header = node.type == "th"
        return cell(self.inline(node, "", *["strong"] * is_header), align, is_header)

    def inline(self, node: SyntaxTreeNode, url: str = "", *fonts: str) -> str:
        match node.type:
            case "citation":
                return self.file.cite(self.contents.listed[node.meta["id"]].url, [])
            case "image":
                address = url or str(node.attrs["src"])
                return self.file.text(f"Image: {node.content}", address, *fonts)
            case "code_inline":
                return self.file.text(node.content, url, *fonts, "code")
            case "softbreak" | "hardbreak":
                return run(" " if node.type == "softbreak" else "\n")
            case "text" | "stray_citation":
                return self.file.text(node.content, url, *fonts)
        url = str(node.attrs.get("href", url))
        fonts += (node.type,) if node.type in ("strong", "em", "s") else ()
        children, runs = node.children, []
        for child, after in zip_longest(children, children[1:]):
            is_cited = after is not None and after.type == "citation"
            if is_cited and child.type == "text" and child.content.strip():
                # A footnote's mark follows its word with no space.
                runs.append(self.file.text(child.content.rstrip(" "), url, *fonts))
            else:
                runs.append(self.inline(child, url, *fonts))
            if is_cited and child.type == "citation":
                runs.append(run(",", "note"))
        return "".join(runs)

    def data(self, rows: list[records.FlatRecord]) -> Iterator[str]:
        headings = {key: records.heading(name) for key, name in records.columns(rows).items()}
        if len(rows) > 1 and len(headings) <= MAX_DATA_COLUMNS:
            body = [[cell(self.values(row.get(key, []))) for key in headings] for row in rows]
            yield table([_header(headings.values()), *body])
            return
        for number, row in enumerate(rows, 1):  # Too wide for a page, so each runs downwards.
            if len(rows) > 1:
                yield _heading(records.name_of(row) or f"Record {number}", 2)
            is_short = len(row) <= MAX_UNBROKEN_LINES
            lines = [
                [
                    cell(run(headings[key], "strong"), keep_with_next=is_short),
                    cell(self.values(row[key])),
                ]
                for key in row
            ]
            yield table(lines, has_header=False, shares=(1, 3))

    def values(self, values: list[Value]) -> str:
        return run("\n").join(map(self.value, values))

    def value(self, value: Value) -> str:
        shows_correction = value.grounding == "corrected" and not self.contents.has_trail
        fonts = ["corrected"] if shows_correction else []
        return run(" ").join(
            run(part.text, *fonts)
            + run(" " if part.text and part.remark else "")
            + run(part.remark, "em")
            + run("\u00a0" if part.sources else "")  # Hard by a number, a mark reads as a power.
            + run(",", "note").join(self.file.cite(s.url, part.spellings) for s in part.sources)
            for part in self.contents.parts(value)
        )

    def addresses(self, title: str, markers: dict[str, str]) -> Iterator[str]:
        if markers:
            yield _heading(title)
        for url, marker in markers.items():
            yield paragraph(run(marker) + self.file.text(url, url), "TableText", indent(1, True))


def _heading(text: str, level: int = 1) -> str:
    return paragraph(run(text), f"Heading{level}")


def _header(names: Iterable[str]) -> list[str]:
    return [cell(run(name, "strong"), keep_with_next=True) for name in names]


def _bands(count: int) -> list[list[int]]:
    """A wide table's columns in groups of about one size, each led by the first column."""
    if count <= MAX_REPORT_COLUMNS:
        return [list(range(count))]
    size = math.ceil((count - 1) / math.ceil((count - 1) / (MAX_REPORT_COLUMNS - 1)))
    return [[0, *range(start, min(start + size, count))] for start in range(1, count, size)]
