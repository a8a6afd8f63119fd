"""A page as a browser gets it: HTML, or a PDF."""

import re
import textwrap
from html import escape

from runs.sandbox.pages import NOTICE, Page

STYLESHEET = "style.css"


def html(page: Page) -> str:
    from markdown_it import MarkdownIt  # Here, because most sandboxes never show a page.

    render = MarkdownIt("js-default").render
    return (
        '<!doctype html><html lang="en"><meta name="viewport" content="width=device-width">'
        f"<title>{escape(page.title)} (fictional)</title>"
        f'<link rel="stylesheet" href="{STYLESHEET}"><header>{render(page.header)}</header>'
        f"<main>{render(page.body)}</main><footer>{render(page.footer)}</footer>"
    )


def pdf(page: Page) -> bytes:
    """One sheet of plain text, without the table."""
    body = re.sub(r"## Key facts\n\n(\|.*\n)+\n", "", page.body)
    prose = [part.strip("#* ") for part in body.split("\n\n")]
    lines = [line for part in [NOTICE, *prose] for line in [*textwrap.wrap(part, 88), ""]]
    shown = " ".join("(" + re.sub(r"([()\\])", r"\\\1", line) + ") '" for line in lines)
    stream = f"BT /F 11 Tf 15 TL 60 790 Td {shown} ET"
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R"
        " /Resources << /Font << /F 5 0 R >> >> >>",
        f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
    ]
    text, index = "%PDF-1.4\n", "xref\n0 6\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        index += f"{len(text):010} 00000 n \n"
        text += f"{number} 0 obj\n{content}\nendobj\n"
    text += f"{index}trailer\n<< /Size 6 /Root 1 0 R >>\nstartxref\n{len(text)}\n%%EOF\n"
    return text.encode("cp1252", "replace")  # One byte a character, so the offsets hold.
