"""The parts of an Excel file around its cells, zipped while they are being made.

Excel libraries give no byte before the last row, and a proxy will not wait for that. A sheet must
state its widths first, so cells wait in temporary files, while their texts leave at once.
"""

import io
import re
import tempfile
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from html import escape
from itertools import chain
from typing import IO, Any

from runs.sharing.exports.cover import printable
from runs.sharing.exports.xlsxstyles import Styles

_SCHEMAS = "http://schemas.openxmlformats.org"
_OFFICE = f"{_SCHEMAS}/officeDocument/2006/relationships"
_NAMESPACES = f'xmlns="{_SCHEMAS}/spreadsheetml/2006/main" xmlns:r="{_OFFICE}"'
_TYPE = "application/vnd.openxmlformats-"
_DECLARATION = b'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
_LOOKS_ESCAPED = re.compile("_(?=x[0-9A-Fa-f]{4}_)")  # Excel would read _x0041_ as A.
_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"


def column_name(column: int) -> str:
    return (column_name(column // 26 - 1) if column >= 26 else "") + _LETTERS[column % 26]


class Page:
    """What Excel calls a sheet."""

    def __init__(self, name: str, files: ExitStack) -> None:
        self.name, self.header, self.footer = name, "", ""
        self.rows, self._links, self._targets = (_temporary(files) for _ in range(3))
        self.widths: dict[int, int] = {}
        self.table: tuple[str, int] | None = None
        """Its last column and row, if it has a header."""
        self.link_count = 0

    def link(self, cell: str, address: str, place: str) -> None:
        """To a place at that address or, with none, in this workbook."""
        self.link_count += 1
        where = f' location="{escape(place)}"' if place else ""
        if address:
            where += f' r:id="rId{self.link_count}"'
            self._targets.write(_relationship(self.link_count, f"{_OFFICE}/hyperlink", address))
        self._links.write(f'<hyperlink ref="{cell}"{where}/>')

    def xml(self) -> Iterator[str]:
        yield f'<worksheet {_NAMESPACES}><sheetPr><pageSetUpPr fitToPage="1"/></sheetPr>'
        if self.table:
            yield f'<dimension ref="A1:{self.table[0]}{self.table[1]}"/>'
        yield '<sheetViews><sheetView workbookViewId="0">'
        if self.table:
            yield '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'
        yield '</sheetView></sheetViews><sheetFormatPr defaultRowHeight="15"/>'
        if self.widths:
            yield "<cols>"
            for at, width in sorted(self.widths.items()):
                yield f'<col min="{at + 1}" max="{at + 1}" width="{width}.7" customWidth="1"/>'
            yield "</cols>"
        yield from chain(["<sheetData>"], _read(self.rows), ["</sheetData>"])
        if self.table:
            yield f'<autoFilter ref="A1:{self.table[0]}{self.table[1]}"/>'
        if self.link_count:
            yield from chain(["<hyperlinks>"], _read(self._links), ["</hyperlinks>"])
        yield (
            '<pageMargins left="0.7" right="0.7" top="0.75" bottom="0.75" header="0.3" '
            'footer="0.3"/><pageSetup fitToHeight="0" orientation="landscape"/>'
            f"<headerFooter><oddHeader>{_text(self.header)}</oddHeader>"
            f"<oddFooter>{_text(self.footer)}</oddFooter></headerFooter></worksheet>"
        )

    def relationships(self) -> Iterator[str]:
        return _relationships(_read(self._targets))


class ExcelFile(ExitStack):
    """Pass on what `take` gives every so often, and at the end what `finish` gives."""

    def __init__(self) -> None:
        super().__init__()
        self.pages: list[Page] = []
        self.styles = Styles()
        self._output, self._texts, self._text_count = _Output(), list[str](), 0
        self._zip = self.enter_context(
            zipfile.ZipFile(self._output, "w", zipfile.ZIP_DEFLATED, compresslevel=3)
        )
        self._strings = self.enter_context(self._zip.open("xl/sharedStrings.xml", "w"))
        self._strings.write(_DECLARATION + f"<sst {_NAMESPACES}>".encode())

    def add_page(self, name: str, after: Page | None = None) -> Page:
        page = Page(name, self)
        self.pages.insert(self.pages.index(after) + 1 if after else len(self.pages), page)
        return page

    def add_text(self, text: str) -> int:
        """Returns the number by which cells refer to it. It must be `printable`."""
        self._texts.append(f'<si><t xml:space="preserve">{_text(text)}</t></si>')
        self._text_count += 1
        return self._text_count - 1

    def take(self) -> bytes:
        if self._texts:
            self._strings.write("".join(self._texts).encode())
            self._texts.clear()
        return self._output.take()

    def finish(self, title: str) -> Iterator[bytes]:
        self._texts.append("</sst>")
        yield self.take()
        self._strings.close()
        for name, pieces in self._parts(title):
            with self._zip.open(name, "w") as part:
                part.write(_DECLARATION)
                for piece in pieces:
                    part.write(piece.encode())
                    yield self.take()
        self._zip.close()
        yield self.take()

    def _parts(self, title: str) -> Iterator[tuple[str, Iterable[str]]]:
        kinds = {f"worksheets/sheet{n}.xml": "worksheet" for n in range(1, len(self.pages) + 1)}
        kinds |= {"styles.xml": "styles", "sharedStrings.xml": "sharedStrings"}
        for number, page in enumerate(self.pages, 1):
            yield f"xl/worksheets/sheet{number}.xml", page.xml()
            if page.link_count:
                yield f"xl/worksheets/_rels/sheet{number}.xml.rels", page.relationships()
        yield "xl/styles.xml", [f"<styleSheet {_NAMESPACES}>{self.styles.xml()}</styleSheet>"]
        yield "xl/workbook.xml", _workbook(self.pages)
        yield "docProps/core.xml", [_properties(title)]
        related = (
            _relationship(number, f"{_OFFICE}/{kind}", name)
            for number, (name, kind) in enumerate(kinds.items(), 1)
        )
        yield "xl/_rels/workbook.xml.rels", _relationships(related)
        properties = f"{_SCHEMAS}/package/2006/relationships/metadata/core-properties"
        roots = [
            _relationship(1, f"{_OFFICE}/officeDocument", "xl/workbook.xml"),
            _relationship(2, properties, "docProps/core.xml"),
        ]
        yield "_rels/.rels", _relationships(roots)
        yield "[Content_Types].xml", _types(kinds | {"workbook.xml": "sheet.main"})


class _Output(io.RawIOBase):
    """It cannot seek, so `zipfile` never goes back to what has left."""

    def __init__(self) -> None:
        self._written: list[bytes] = []

    def write(self, data: Any) -> int:
        self._written.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        written, self._written = self._written, []
        return b"".join(written)


def _temporary(files: ExitStack) -> IO[str]:
    return files.enter_context(tempfile.TemporaryFile("w+", encoding="utf-8"))


def _read(file: IO[str]) -> Iterator[str]:
    file.seek(0)
    return iter(lambda: file.read(2**18), "")


def _text(text: str) -> str:
    text = _LOOKS_ESCAPED.sub("_x005F_", text) if "_x" in text else text
    return escape(text, quote=False).replace("\r", "&#13;")


def _relationship(number: int, kind: str, target: str) -> str:
    mode = ' TargetMode="External"' if kind.endswith("hyperlink") else ""
    return f'<Relationship Id="rId{number}" Type="{kind}" Target="{escape(target)}"{mode}/>'


def _relationships(pieces: Iterable[str]) -> Iterator[str]:
    yield f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">'
    yield from pieces
    yield "</Relationships>"


def _workbook(pages: list[Page]) -> Iterator[str]:
    yield f"<workbook {_NAMESPACES}><bookViews><workbookView/></bookViews><sheets>"
    for number, page in enumerate(pages, 1):
        yield f'<sheet name="{page.name}" sheetId="{number}" r:id="rId{number}"/>'
    yield "</sheets><definedNames>"
    for at, page in enumerate(pages):
        if page.table:
            yield (
                f'<definedName name="_xlnm._FilterDatabase" localSheetId="{at}" hidden="1">'
                f"'{page.name}'!$A$1:${page.table[0]}${page.table[1]}</definedName>"
                f'<definedName name="_xlnm.Print_Titles" localSheetId="{at}">'
                f"'{page.name}'!$1:$1</definedName>"
            )
    yield "</definedNames></workbook>"


def _properties(title: str) -> str:
    return (
        f'<cp:coreProperties xmlns:cp="{_SCHEMAS}/package/2006/metadata/core-properties" '
        f'xmlns:dc="http://purl.org/dc/elements/1.1/"><dc:title>{escape(printable(title)[:200])}'
        "</dc:title><dc:creator>seltzdash</dc:creator></cp:coreProperties>"
    )


def _types(kinds: dict[str, str]) -> Iterator[str]:
    yield (
        f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
        f'<Default Extension="rels" ContentType="{_TYPE}package.relationships+xml"/>'
        '<Default Extension="xml" ContentType="application/xml"/>'
        '<Override PartName="/docProps/core.xml" '
        f'ContentType="{_TYPE}package.core-properties+xml"/>'
    )
    for name, kind in kinds.items():
        content_type = f"{_TYPE}officedocument.spreadsheetml.{kind}+xml"
        yield f'<Override PartName="/xl/{name}" ContentType="{content_type}"/>'
    yield "</Types>"
