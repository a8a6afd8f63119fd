"""A Word document, with each source in a footnote."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest

from markdown_it.tree import SyntaxTreeNode

from runs.results import report
from runs.results.fields import Value
from runs.seltz.envelope import Source, urls_by_id
from runs.sharing.exports import trail
from runs.sharing.exports.contents import Contents, parts, source_of, uncited
from runs.sharing.exports.cover import Cover
from runs.sharing.exports.sheet import Line, SheetColumn, Spreadsheet
from runs.sharing.exports.wordfile import WordFile
from runs.sharing.exports.wordxml import cell, indent, paragraph, run, table

# What a page has room for. Word itself opens no table with more than 63 columns.
MAX_DATA_COLUMNS = 6
MAX_REPORT_COLUMNS = 8
MAX_UNBROKEN_LINES = 20


def write(thread: Sequence[Contents]) -> bytes:
    cover = thread[0].cover
    writer, body = _Writer(cover), list[str]()
    for contents in thread:
        level = int(contents is not thread[0])
        body += writer.opening(contents.cover, contents.caveats, level)
        if contents.passage:
            body.append(paragraph(run(f"About: {contents.passage}"), "Quote", indent(1)))
        body.append(writer.report(contents.report, contents.listed.values(), level))
        if contents.rows:
            data = Spreadsheet.of_run(contents.rows, contents.assessments, "completed", "")
            body += [_heading("Data", level + 1), *writer.data(data.columns, list(data.lines))]
        body += _trail(contents.trail, level + 1)
    body += writer.sources()
    consulted = uncited(thread, writer.file.numbers)
    body += writer.addresses("Also consulted", dict.fromkeys(consulted, "•\t"))
    return writer.file.save("".join(body), cover)


def write_table(data: Spreadsheet, cover: Cover) -> bytes:
    lines, writer = list(data.lines), _Writer(cover)
    # What stands beside a list is on each of its lines, and in the trail once.
    traced = {
        (column.key, id(value)): (f"{line.name} › {column.heading}", value, said)
        for line in (lines if cover.has_trail else [])
        for column in data.columns
        for value, said in zip(line.row.get(column.key, []), line.trail_of(column.key), strict=True)
    }
    body = [*writer.opening(cover, cover.caveats), *writer.data(data.columns, lines)]
    body += [*_trail(trail.table(traced.values())), *writer.sources()]
    return writer.file.save("".join(body), cover)


class _Writer:
    """Footnotes are numbered as they are made, so all text is made in reading order."""

    def __init__(self, cover: Cover) -> None:
        self.cover, self.file = cover, WordFile()
        self.listed: dict[int | None, Source] = {}
        """The sources of the report that is being written."""
        self.level = 0

    def opening(self, cover: Cover, caveats: list[str], level: int = 0) -> Iterator[str]:
        style = f"Heading{level}" if level else "Title"
        yield paragraph(run(cover.heading), style if len(cover.heading) < 300 else "Normal")
        link = cover.link and run(" ") + self.file.text("Open in seltzdash", cover.link)
        yield paragraph(run(cover.byline) + link)
        yield from (paragraph(run(caveat, "strong")) for caveat in caveats)

    def sources(self) -> Iterator[str]:
        numbers = self.file.numbers
        yield from self.addresses("Sources", {url: f"{n}.\t" for url, n in numbers.items()})

    def report(self, tree: SyntaxTreeNode, sources: Iterable[Source], level: int = 0) -> str:
        """`level` is that of the heading which it stands under."""
        self.listed, self.level = {source.id: source for source in sources}, level
        return self.blocks(tree.children)

    def blocks(self, nodes: Iterable[SyntaxTreeNode], depth: int = 0, style: str = "Normal") -> str:
        return "".join(self.block(node, depth, style) for node in nodes)

    def block(self, node: SyntaxTreeNode, depth: int, style: str) -> str:
        match node.type:
            case "heading":
                level = max(int(node.tag[1]) - 1, 1) + self.level
                return paragraph(self.inline(node), f"Heading{level}")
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
                return self.file.cite(source_of(node, self.listed).url, [])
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
        fonts += (node.type,) if node.type in ("strong", "em", "s", "sub", "sup") else ()
        children, runs = [c for c in node.children if c.content or c.type != "text"], []
        for child, after in zip_longest(children, children[1:]):
            is_cited = after is not None and after.type == "citation"
            if is_cited and child.type == "text" and child.content.strip():
                # A footnote's mark follows its word with no space.
                runs.append(self.file.text(child.content.rstrip(" "), url, *fonts))
            else:
                runs.append(self.inline(child, url, *fonts))
            if is_cited and child.type == "citation":
                runs.append(run(",", "note"))
            elif is_cited and _ends_in_digit(child):
                runs.append(run("\u00a0"))  # Hard by a number, a mark reads as a power.
        return "".join(runs)

    def data(self, columns: list[SheetColumn], lines: list[Line]) -> Iterator[str]:
        reports = [column for column in columns if column.is_report]
        if len(lines) != 1 and len(columns) <= MAX_DATA_COLUMNS and not reports:
            has_status = any(line.status_text for line in lines)
            body = [
                [cell(self.values(column, line)) for column in columns]
                + [cell(run(line.status_text, "em"))] * has_status
                for line in lines
            ]
            headings = [column.heading for column in columns] + ["Status"] * has_status
            yield table([_header(headings), *body])
            return
        written: list[Value] = []
        for number, line in enumerate(lines, 1):  # Too wide for a page, so each runs downwards.
            if len(lines) > 1:
                yield _heading(line.name or f"Record {number}", 2)
            if line.status_text:
                yield paragraph(run(line.status_text, "em"), "Normal", "<w:keepNext/>")
            yield self.record([column for column in columns if not column.is_report], line)
            own = [value for column in reports for value in line.row.get(column.key, [])]
            for value in own if own != written else []:
                tokens = report.parse(value.text, urls_by_id(value.sources))
                yield self.report(SyntaxTreeNode(tokens), value.sources, 2)
            written = own

    def record(self, columns: list[SheetColumn], line: Line) -> str:
        filled = [c for c in columns if line.row.get(c.key) or c.key in line.inputs]
        is_short = len(filled) <= MAX_UNBROKEN_LINES
        rows = [
            [cell(run(c.heading, "strong"), keep_with_next=is_short), cell(self.values(c, line))]
            for c in filled
        ]
        return table(rows, has_header=False, shares=(1, 3)) if rows else ""

    def values(self, column: SheetColumn, line: Line) -> str:
        if column.key in line.inputs:
            return run(str(line.inputs[column.key]))
        return run("\n").join(self.value(column, value) for value in line.row.get(column.key, []))

    def value(self, column: SheetColumn, value: Value) -> str:
        shows_correction = value.grounding == "corrected" and not self.cover.has_trail
        fonts = ["corrected"] if shows_correction else []
        return run(" ").join(
            run(part.text, *fonts)
            + run(" " if part.text and part.remark else "")
            + run(part.remark, "em")
            + run("\u00a0" if part.sources else "")  # Hard by a number, a mark reads as a power.
            + run(",", "note").join(self.file.cite(s.url, part.spellings) for s in part.sources)
            for part in parts(value, self.cover.has_trail, column.text_of)
        )

    def addresses(self, title: str, markers: dict[str, str]) -> Iterator[str]:
        if markers:
            yield _heading(title)
        for url, marker in markers.items():
            yield paragraph(run(marker) + self.file.text(url, url), "TableText", indent(1, True))


def _ends_in_digit(node: SyntaxTreeNode) -> bool:
    texts = [part.content for part in node.walk() if part.type == "text"]
    return "".join(texts).rstrip(" ")[-1:].isdigit()


def _heading(text: str, level: int = 1) -> str:
    return paragraph(run(text), f"Heading{level}")


def _trail(traced: list[list[str]], level: int = 1) -> Iterator[str]:
    if traced:
        header, *rows = traced
        yield _heading("Review trail", level)
        yield table([_header(header), *([cell(run(text)) for text in row] for row in rows)])


def _header(names: Iterable[str]) -> list[str]:
    return [cell(run(name, "strong"), keep_with_next=True) for name in names]


def _bands(count: int) -> list[list[int]]:
    """A wide table's columns in groups of about one size, each led by the first column."""
    if count <= MAX_REPORT_COLUMNS:
        return [list(range(count))]
    size = math.ceil((count - 1) / math.ceil((count - 1) / (MAX_REPORT_COLUMNS - 1)))
    return [[0, *range(start, min(start + size, count))] for start in range(1, count, size)]
