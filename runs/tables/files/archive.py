"""The parts of an .xlsx file, in the usual form or the Strict one.

openpyxl opens no Strict file. In its fast mode it also tells nothing of merged cells and hidden
rows, and gives a formula or its result but never both.
"""

import io
import posixpath
import re
import zipfile
from collections.abc import Iterator
from xml.etree.ElementTree import Element, fromstring, iterparse

from openpyxl.styles.numbers import BUILTIN_FORMATS

from runs.tables.files.limits import MAX_UNPACKED_BYTES, TableError

# Excel shows 14 and 22 in the reader's own order of day and month. This order is clear to all.
_FORMATS = {
    **BUILTIN_FORMATS,
    **dict.fromkeys([14, *range(27, 32), 36, *range(50, 59)], "yyyy-mm-dd"),
    22: "yyyy-mm-dd hh:mm",
    44: '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)',
}
_ESCAPE = re.compile(r"_x(00[0-9A-F]{2})_")


class Archive:
    def __init__(self, data: bytes) -> None:
        self._zip = zipfile.ZipFile(io.BytesIO(data))
        # `zipfile` reads no further than the sizes declared here.
        if sum(file.file_size for file in self._zip.filelist) > MAX_UNPACKED_BYTES:
            raise TableError(
                f"The workbook unpacks to more than {MAX_UNPACKED_BYTES // 10**6} MB. "
                "Copy the rows that you need into a new one."
            )
        path = self._links("")["officeDocument"]
        self._book, self._parts = fromstring(self.read(path)), self._links(path)
        self._strings, self._unread_strings = list[str](), self._read_strings()
        self.number_formats = self._read_formats()
        self.counts_from_1904 = self._setting("workbookPr", "date1904") in ("1", "true")
        self.is_uncalculated = self._setting("calcPr", "fullCalcOnLoad") in ("1", "true")

    def sheets(self) -> dict[str, str]:
        """The names of visible sheets by their paths, starting with the one that was open."""
        active = int(self._setting("workbookView", "activeTab") or 0)
        sheets = self._book.findall("{*}sheets/{*}sheet")
        return {
            self._parts[link]: sheet.attrib["name"]
            for sheet in sheets[active : active + 1] + sheets
            for attribute, link in sheet.items()
            if attribute.endswith("}id") and sheet.get("state", "visible") == "visible"
        }

    def read(self, path: str) -> bytes:
        xml = self._zip.read(path)
        if b"<!DOCTYPE" in xml or b"\0" in xml[:4]:
            raise ValueError("XML that could declare entities, and grow beyond the limit")
        return xml

    def string(self, index: int) -> str:
        """Read only as far as needed, so that a file can be refused early."""
        while index >= len(self._strings):
            self._strings.append(next(self._unread_strings))
        return self._strings[index]

    def _links(self, path: str) -> dict[str, str]:
        """The paths that a part refers to, by id and by kind."""
        folder, name = posixpath.split(path)
        return {
            key: posixpath.normpath(posixpath.join(folder, link.attrib["Target"])).lstrip("/")
            for link in fromstring(self.read(posixpath.join(folder, "_rels", f"{name}.rels")))
            for key in (link.attrib["Id"], posixpath.basename(link.attrib["Type"]))
        }

    def _setting(self, tag: str, attribute: str) -> str:
        found = self._book.find(f".//{{*}}{tag}")
        return "" if found is None else found.get(attribute, "")

    def _read_strings(self) -> Iterator[str]:
        yield from map(text, elements(self.read(self._parts["sharedStrings"]), "si"))

    def _read_formats(self) -> dict[str, str]:
        if "styles" not in self._parts:
            return {}
        styles = fromstring(self.read(self._parts["styles"]))
        shapes = _FORMATS | {
            int(shape.attrib["numFmtId"]): shape.attrib["formatCode"]
            for shape in styles.iterfind("{*}numFmts/{*}numFmt")
        }
        return {
            str(at): shapes.get(int(style.get("numFmtId", 0)), "General")
            for at, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        }


def elements(xml: bytes, tag: str) -> Iterator[Element]:
    """One at a time, each forgotten after its turn."""
    ending = "}" + tag
    for _, element in iterparse(io.BytesIO(xml)):
        if element.tag.endswith(ending):
            yield element
            element.clear()


def text(string: Element) -> str:
    """Its runs of text, without the guides to pronunciation."""
    runs = (run for run in string if not run.tag.endswith("}rPh"))
    joined = "".join(t.text or "" for run in runs for t in run.iter() if t.tag.endswith("}t"))
    # Excel writes some characters, such as a carriage return, as _x000D_.
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), joined).replace("\r\n", "\n")
