import io
import json
import re
import zipfile

import docx
from lxml import etree

from runs.seltz.envelope import Output, Source
from runs.sharing.exports import word
from runs.sharing.exports.contents import Contents
from tests.sharing.test_exports import COVER

SOURCES = [Source(number, f"https://site{number}.example/a b&c") for number in range(1, 301)]


def written(text, structured="", sources=SOURCES, grounding=None):
    output = Output(text, structured, sources, grounding or {})
    return io.BytesIO(word.write([Contents.read(output, COVER, {})]))


def part(file, name):
    return zipfile.ZipFile(file).read(name).decode()


def footnotes(file):
    notes = etree.fromstring(part(file, "word/footnotes.xml").encode())
    return ["".join(note.itertext()).strip() for note in notes[2:]]  # After the two separators.


def test_a_source_has_one_footnote_and_its_repeats_refer_to_it():
    file = written("Rose [3, 1]. Fell [3]. Stray [900].")
    body = part(file, "word/document.xml")
    assert footnotes(file) == [SOURCES[2].url, SOURCES[0].url]
    assert re.findall(r'footnoteReference w:id="(\d+)"', body) == ["1", "2"]
    assert re.findall(r"NOTEREF (\w+)", body) == ["_Ref1"] and 'w:name="_Ref1"' in body
    assert "[900]" in body and "footnotes+xml" in part(file, "[Content_Types].xml")
    assert "https://site3.example/a%20b&amp;c" in part(file, "word/_rels/footnotes.xml.rels")


def test_hundreds_of_citations_keep_their_order():
    file = written(" ".join(f"Fact [{source.id}]." for source in SOURCES * 3))
    assert footnotes(file) == [source.url for source in SOURCES]


def test_every_cited_address_is_listed():
    grounding = {
        "a": [Source(9, "https://unlisted.example/")],
        "no such field": [Source(None, "https://unmatched.example/")],
    }
    document = docx.Document(written("Rose [1].", '{"a": 1}', SOURCES[:2], grounding))
    assert [paragraph.text for paragraph in document.paragraphs][-6:] == [
        *("Sources", f"1.\t{SOURCES[0].url}", "2.\thttps://unlisted.example/"),
        *("Also consulted", f"•\t{SOURCES[1].url}", "•\thttps://unmatched.example/"),
    ]


def test_no_table_is_too_wide_for_word():
    names = [f"c{number}" for number in range(70)]
    report = "\n".join("|".join(row) for row in (names, ["--"] * 70, [f"in-{n}" for n in names]))
    record = {name: f"of-{name}" for name in names}
    tables = docx.Document(written(report, json.dumps([record, record]))).tables
    assert max(len(table.columns) for table in tables) <= 8
    cells = {cell.text.split()[0] for table in tables for row in table.rows for cell in row.cells}
    assert cells >= {f"{where}-{name}" for where in ("in", "of") for name in names}
