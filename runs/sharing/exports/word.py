"""A Word document in which every footnote mark opens its source."""

import io
from typing import Any

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor
from markdown_it.common.normalize_url import normalizeLink
from markdown_it.tree import SyntaxTreeNode

from runs.evidence.assessment import Assessments
from runs.results import fields, links, records
from runs.seltz.envelope import Output, Source
from runs.sharing.exports.cover import Cover, checked, printable, remark, report_tree

ACCENT, INK = RGBColor(0x4F, 0x46, 0xC8), RGBColor(0x1B, 0x1B, 0x24)
MARKS = {"strong": "bold", "em": "italic", "s": "strike"}
ALIGNMENTS = {"text-align:center": 1, "text-align:right": 2}
MAX_TABLE_COLUMNS = 6


def write(output: Output, cover: Cover, assessments: Assessments) -> bytes:
    writer = _Writer(output.sources, assessments)
    document = writer.document
    title = printable(cover.question)
    document.core_properties.title, document.core_properties.author = title[:200], "seltzdash"
    document.core_properties.created = document.core_properties.modified = cover.researched_at
    document.core_properties.comments = ""
    document.add_paragraph(title, "Title" if len(title) < 300 else "Normal")
    writer.text(document.add_paragraph(f"{cover.byline} "), "Open in seltzdash", cover.link)
    for caveat in cover.caveats:
        writer.text(document.add_paragraph(), caveat, bold=True)
    for node in report_tree(output).children:
        writer.block(node)
    if (data := fields.read(output)) and data.root:
        document.add_heading("Data", 1)
        writer.data(records.rows(data.root))
        if table := checked(data, assessments):
            document.add_heading("Evidence", 1)
            for row, paragraphs in zip(table, writer.table(len(table), 4), strict=True):
                for text, paragraph in zip(row, paragraphs, strict=True):
                    writer.text(paragraph, text, size=Pt(9))
    writer.source_list("Sources", [s for s in output.sources if s.id in writer.cited])
    writer.source_list("Also consulted", [s for s in output.sources if s.id not in writer.cited])
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


class _Writer:
    def __init__(self, sources: list[Source], assessments: Assessments) -> None:
        self.assessments = assessments
        self.document: Any = docx.Document()
        self.sources = {source.id: source for source in sources}
        self.cited: set[int | None] = set()
        self.relationships: dict[str, str] = {}
        styles, section = self.document.styles, self.document.sections[0]
        section.left_margin = section.right_margin = Cm(2.4)
        styles["Normal"].font.name, styles["Title"].font.size = "Calibri", Pt(20)
        for name in ("Title", "Heading 1", "Heading 2", "Heading 3", "Heading 4"):
            styles[name].font.color.rgb = INK

    def block(self, node: SyntaxTreeNode, depth: int = 0, style: str | None = None) -> None:
        match node.type:
            case "heading":
                self.inline(self.document.add_heading("", max(int(node.tag[1]) - 1, 1)), node)
            case "paragraph":
                self.inline(self.indented(depth, style), node)
            case "bullet_list" | "ordered_list":
                for number, item in enumerate(node.children, int(node.attrs.get("start", 1))):
                    self.item(item, f"{number}." if node.type == "ordered_list" else "•", depth + 1)
            case "blockquote":
                for child in node.children:
                    self.block(child, depth + 1, "Quote")
            case "fence" | "code_block":
                self.text(self.indented(depth), node.content.rstrip("\n"), name="Consolas")
            case "table":
                rows = [row.children for part in node.children for row in part.children]
                for row, paragraphs in zip(rows, self.table(len(rows), len(rows[0])), strict=True):
                    for cell, paragraph in zip(row, paragraphs, strict=True):
                        paragraph.alignment = ALIGNMENTS.get(str(cell.attrs.get("style")))
                        self.inline(paragraph, cell, bold=cell.type == "th")

    def item(self, node: SyntaxTreeNode, marker: str, depth: int) -> None:
        # Typed markers, because Word's own numbering would run on from one list into the next.
        paragraph, rest = self.indented(depth), node.children
        paragraph.paragraph_format.first_line_indent = Cm(-0.7)
        paragraph.paragraph_format.space_after = Pt(4)
        self.text(paragraph, f"{marker}\t")
        if rest and rest[0].type == "paragraph":
            self.inline(paragraph, rest[0])
            rest = rest[1:]
        for child in rest:
            self.block(child, depth)

    def indented(self, depth: int, style: str | None = None) -> Any:
        paragraph = self.document.add_paragraph(style=style)
        paragraph.paragraph_format.left_indent = Cm(0.8 * depth)
        return paragraph

    def table(self, rows: int, columns: int) -> list[list[Any]]:
        table = self.document.add_table(rows, columns, "Light List")
        self.document.add_paragraph()
        return [[cell.paragraphs[0] for cell in row.cells] for row in table.rows]

    def inline(self, paragraph: Any, node: SyntaxTreeNode, url: str = "", **font: Any) -> None:
        match node.type:
            case "citation":
                self.footnote(paragraph, self.sources[node.meta["id"]])
            case "image":
                self.text(
                    paragraph, f"Image: {node.content}", url or str(node.attrs["src"]), **font
                )
            case "code_inline":
                self.text(paragraph, node.content, url, **font, name="Consolas")
            case "softbreak" | "hardbreak":
                self.text(paragraph, " " if node.type == "softbreak" else "\n")
            case "text" | "stray_citation":
                self.text(paragraph, node.content, url, **font)
            case _:
                font |= {MARKS[node.type]: True} if node.type in MARKS else {}
                for child in node.children:
                    self.inline(paragraph, child, str(node.attrs.get("href", url)), **font)

    def footnote(self, paragraph: Any, source: Source, spellings: list[str] | None = None) -> None:
        self.cited.add(source.id)
        url = links.pointing_at(source.url, spellings or [])
        self.text(paragraph, f"[{source.id or 'source'}]", url, superscript=True)

    def text(self, paragraph: Any, text: str, url: str = "", **font: Any) -> None:
        run = paragraph.add_run(printable(text))
        for name, value in font.items():
            setattr(run.font, name, value)
        if links.is_web(url):
            # python-docx reads hyperlinks, but has no call that writes one.
            if url not in self.relationships:
                self.relationships[url] = key = f"link{len(self.relationships)}"
                self.document.part.rels.add_relationship(
                    RELATIONSHIP_TYPE.HYPERLINK, normalizeLink(url), key, is_external=True
                )
            link = OxmlElement("w:hyperlink", {qn("r:id"): self.relationships[url]})
            run.font.color.rgb = ACCENT
            run._r.addprevious(link)
            link.append(run._r)

    def data(self, rows: list[records.Row]) -> None:
        columns = records.columns(rows)
        if len(rows) > 1 and len(columns) <= MAX_TABLE_COLUMNS:
            header, *body = self.table(len(rows) + 1, len(columns))
            for name, paragraph in zip(columns.values(), header, strict=True):
                self.text(paragraph, name, bold=True)
            for row, paragraphs in zip(rows, body, strict=True):
                for name, paragraph in zip(columns, paragraphs, strict=True):
                    self.values(paragraph, row.get(name, []))
            return
        for row in rows:  # Too wide for a page, so each record runs downwards.
            for name, (left, right) in zip(row, self.table(len(row), 2), strict=True):
                self.text(left, columns[name], bold=True)
                self.values(right, row[name])

    def values(self, paragraph: Any, values: list[fields.Value]) -> None:
        for index, value in enumerate(values):
            self.text(paragraph, "\n" * bool(index) + value.text)
            for source in value.sources:
                self.footnote(paragraph, source, value.spellings)
            if not value.sources:
                self.text(
                    paragraph, "not found" if value.data is None else " (uncited)", italic=True
                )
            self.text(paragraph, remark(value, self.assessments), bold=True)

    def source_list(self, title: str, sources: list[Source]) -> None:
        if sources:
            self.document.add_heading(title, 1)
        for source in sources:
            paragraph = self.document.add_paragraph(f"[{source.id}] " if source.id else "")
            paragraph.paragraph_format.space_after = Pt(2)
            self.text(paragraph, source.url, source.url, size=Pt(9))
