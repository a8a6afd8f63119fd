"""The parts of a Word file around its text: links, footnotes, styles and properties."""

import functools
import io
from typing import Any

import docx
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Pt, RGBColor, Twips
from markdown_it.common.normalize_url import normalizeLink

from runs.results import links
from runs.sharing.exports.cover import Cover, printable
from runs.sharing.exports.wordxml import PAGE_WIDTH, element_run, paragraph, run

INK = RGBColor(0x1B, 0x1B, 0x24)
_RULE = 'w:val="single" w:sz="4" w:space="0" w:color="D5D5DE"'
_STYLES = f"""
<w:style w:type="character" w:styleId="FootnoteReference"><w:name w:val="footnote reference"/>
  <w:rPr><w:color w:val="4F46C8"/><w:u w:val="none"/><w:vertAlign w:val="superscript"/></w:rPr>
</w:style>
<w:style w:type="paragraph" w:styleId="FootnoteText"><w:name w:val="footnote text"/>
  <w:basedOn w:val="Normal"/><w:pPr><w:spacing w:after="0" w:line="240" w:lineRule="auto"/></w:pPr>
  <w:rPr><w:sz w:val="16"/></w:rPr></w:style>
<w:style w:type="paragraph" w:styleId="TableText"><w:name w:val="Table Text"/>
  <w:basedOn w:val="Normal"/>
  <w:pPr><w:spacing w:before="30" w:after="30" w:line="240" w:lineRule="auto"/></w:pPr>
  <w:rPr><w:sz w:val="19"/></w:rPr></w:style>
<w:style w:type="table" w:styleId="Ruled"><w:name w:val="Ruled"/><w:basedOn w:val="TableNormal"/>
  <w:tblPr><w:tblBorders><w:top {_RULE}/><w:bottom {_RULE}/><w:insideH {_RULE}/></w:tblBorders>
  </w:tblPr></w:style>
"""
_SEPARATORS = "".join(
    f'<w:footnote w:type="{kind}" w:id="{number}">'
    f"{paragraph(element_run(f'<w:{kind}/>'), 'FootnoteText')}</w:footnote>"
    for number, kind in ((-1, "separator"), (0, "continuationSeparator"))
)
_SEPARATORS_IN_USE = '<w:footnotePr><w:footnote w:id="-1"/><w:footnote w:id="0"/></w:footnotePr>'


class WordFile:
    def __init__(self) -> None:
        self.document: Any = docx.Document()
        self.numbers: dict[str, int] = {}
        """Each cited address with the number of its footnote."""
        self._notes: list[str] = []
        self._notes_part = _FootnotesPart(
            PackURI("/word/footnotes.xml"),
            CONTENT_TYPE.WML_FOOTNOTES,
            None,
            self.document.part.package,
        )
        self._relate = functools.cache(self._add_relationship)
        self._escape = functools.cache(normalizeLink)

    def text(self, text: str, url: str = "", *fonts: str) -> str:
        if not links.is_web(url):
            return run(text, *fonts)
        return self._link(self.document.part, run(text, *fonts, "link"), url, [])

    def cite(self, url: str, spellings: list[str]) -> str:
        """An address gets one footnote. A repeat refers to it, and itself opens the page."""
        if number := self.numbers.get(url):
            mark = f'<w:fldSimple w:instr=" NOTEREF _Ref{number} \\f ">'
            mark += f"{run(str(number), 'note')}</w:fldSimple>"
            return self._link(self.document.part, mark, url, spellings)
        number = self.numbers[url] = len(self.numbers) + 1
        address = self._link(self._notes_part, run(url or "No address", "link"), url, spellings)
        note = paragraph(
            element_run("<w:footnoteRef/>", "note") + run(" ") + address, "FootnoteText"
        )
        self._notes.append(f'<w:footnote w:id="{number}">{note}</w:footnote>')
        mark = element_run(f'<w:footnoteReference w:id="{number}"/>', "note")
        return (
            f'<w:bookmarkStart w:id="{number}" w:name="_Ref{number}"/>'
            f'{mark}<w:bookmarkEnd w:id="{number}"/>'
        )

    def save(self, body: str, cover: Cover) -> bytes:
        document, file = self.document, io.BytesIO()
        properties = document.core_properties
        properties.title, properties.author = printable(cover.heading)[:200], "seltzdash"
        properties.created = properties.modified = cover.researched_at
        properties.comments = ""
        self._set_styles()
        # Moved in whole, because lxml is slow to adopt many elements one by one.
        empty, filled = document.element.body, _parse(body)
        filled.append(empty.sectPr)
        document.element.replace(empty, filled)
        self._notes_part.notes = "".join(self._notes)
        document.part.relate_to(self._notes_part, RELATIONSHIP_TYPE.FOOTNOTES)
        document.settings.element.find(qn("w:compat")).addprevious(*_parse(_SEPARATORS_IN_USE))
        document.save(file)
        return file.getvalue()

    def _set_styles(self) -> None:
        styles, section = self.document.styles, self.document.sections[0]
        margin = Twips((section.page_width.twips - PAGE_WIDTH) // 2)
        section.left_margin = section.right_margin = margin
        styles["Normal"].font.name, styles["Title"].font.size = "Calibri", Pt(20)
        for name in ("Title", "Heading 1", "Heading 2", "Heading 3", "Heading 4"):
            styles[name].font.color.rgb = INK
        styles.element.extend(list(_parse(_STYLES)))

    def _link(self, part: Part, runs: str, url: str, spellings: list[str]) -> str:
        if not links.is_web(url):
            return runs
        key = self._relate(part, links.pointing_at(self._escape(url), spellings))
        return f'<w:hyperlink r:id="{key}">{runs}</w:hyperlink>'

    def _add_relationship(self, part: Part, url: str) -> str:
        # `relate_to` would search all the others each time.
        key = f"link{len(part.rels)}"
        part.rels.add_relationship(RELATIONSHIP_TYPE.HYPERLINK, url, key, is_external=True)
        return key


class _FootnotesPart(Part):
    """python-docx has none."""

    notes = ""

    @property
    def blob(self) -> bytes:
        return (
            '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>'
            f"<w:footnotes {nsdecls('w', 'r')}>{_SEPARATORS}{self.notes}</w:footnotes>"
        ).encode()


def _parse(elements: str) -> Any:
    return parse_xml(f"<w:body {nsdecls('w', 'r')}>{elements}</w:body>")
