"""Word's markup as text, which is many times quicker to build than python-docx's objects."""

import re
from collections.abc import Iterable, Sequence
from html import escape

from runs.results import direction
from runs.sharing.exports.cover import printable

PAGE_WIDTH = 9_500  # Between the margins, in twentieths of a point.
INDENT = 400
# In the order that Word's schema demands.
FONTS = {
    "note": '<w:rStyle w:val="FootnoteReference"/>',
    "code": '<w:rFonts w:ascii="Consolas" w:hAnsi="Consolas"/>',
    "strong": "<w:b/>",
    "em": "<w:i/>",
    "s": "<w:strike/>",
    "link": '<w:color w:val="4F46C8"/>',
    "corrected": '<w:shd w:val="clear" w:color="auto" w:fill="FFF3C4"/>',
    "sub": '<w:vertAlign w:val="subscript"/>',
    "sup": '<w:vertAlign w:val="superscript"/>',
    "rtl": "<w:rtl/>",
}
_TEXT = '<w:t xml:space="preserve">'
_TAG = re.compile("<[^>]*>")


def run(text: str, *fonts: str) -> str:
    if not text:
        return ""
    inner = escape(printable(text), quote=False)
    inner = inner.replace("\n", f"</w:t><w:br/>{_TEXT}").replace("\t", f"</w:t><w:tab/>{_TEXT}")
    rtl = ["rtl"] * direction.is_right_to_left(text)
    return element_run(f"{_TEXT}{inner}</w:t>", *fonts, *rtl)


def element_run(element: str, *fonts: str) -> str:
    properties = "".join(markup for name, markup in FONTS.items() if name in fonts)
    return f"<w:r>{properties and f'<w:rPr>{properties}</w:rPr>'}{element}</w:r>"


def paragraph(runs: str, style: str = "Normal", *properties: str) -> str:
    if "<w:rtl/>" in runs and direction.is_right_to_left(_TAG.sub("", runs)):
        # Word's schema wants it after `keepNext`, and before spacing and indents.
        properties = tuple(sorted(("<w:bidi/>", *properties), key=lambda p: p != "<w:keepNext/>"))
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/>{"".join(properties)}</w:pPr>{runs}</w:p>'


def indent(depth: int, hanging: bool = False) -> str:
    return f'<w:ind w:left="{INDENT * depth}" w:hanging="{INDENT * hanging}"/>'


def cell(runs: str, align: str = "left", keep_with_next: bool = False) -> str:
    return paragraph(
        runs, "TableText", "<w:keepNext/>" * keep_with_next, f'<w:jc w:val="{align}"/>'
    )


def table(rows: list[list[str]], has_header: bool = True, shares: Sequence[int] = ()) -> str:
    """Of `cell`s. Without `shares` of the width, each column gets what its text needs."""
    shares = shares or [_share(column) for column in zip(*rows[:30], strict=True)]
    widths = [PAGE_WIDTH * share // sum(shares) for share in shares]
    grid = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    body = "".join(_row(row, widths, has_header and not at) for at, row in enumerate(rows))
    return (
        f'<w:tbl><w:tblPr><w:tblStyle w:val="Ruled"/><w:tblW w:w="{sum(widths)}" w:type="dxa"/>'
        f'<w:tblLayout w:type="fixed"/></w:tblPr><w:tblGrid>{grid}</w:tblGrid>{body}</w:tbl>'
    ) + paragraph("", "TableText")  # Or else two tables would join.


def _share(cells: Iterable[str]) -> int:
    return min(max(len(_TAG.sub("", cell)) for cell in cells), 30) + 10


def _row(cells: list[str], widths: list[int], is_header: bool) -> str:
    # A header that repeats on each page cannot hold a footnote.
    repeats = is_header and not any("<w:footnoteReference" in cell for cell in cells)
    fill = '<w:shd w:val="clear" w:color="auto" w:fill="EFEEFC"/>' * is_header
    inner = "".join(
        f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{fill}</w:tcPr>{cell}</w:tc>'
        for cell, width in zip(cells, widths, strict=True)
    )
    return f"<w:tr>{'<w:trPr><w:tblHeader/></w:trPr>' * repeats}{inner}</w:tr>"
