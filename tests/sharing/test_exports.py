import csv
import io
import json
from datetime import UTC, datetime

import docx
import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from mdit_py_plugins.footnote import footnote_plugin

from runs.seltz.envelope import Output, Source
from runs.sharing.exports import csvfile, markdown, word
from runs.sharing.exports.contents import Contents
from runs.sharing.exports.cover import Cover
from tests.results import test_report

DAY = datetime(2027, 3, 10, tzinfo=UTC)
COVER = Cover("Question", DAY, [])
URLS = ["https://one.example/a b", "https://two.example/", "https://three.example/"]
OUTPUT = {
    "text": "# Head\n\nRose [1, 2]. `x[1]` <b>raw</b> \x0b![p](https://img.example/p)\n\n"
    "1. one [1]\n   - inner\n\n| a | b |\n|--|--:|\n| c [2] | d |",
    "structured": '{"rows": [{"name": "Zoë", "id": 9007199254740993, "code": "007", "rate": -1.50,'
    ' "=bad": "=1+1", "xml": "<r>x</r>", "gap": null}]}',
    "sources": [{"id": number, "url": url} for number, url in enumerate(URLS, 1)],
    "grounding": [{"field": "rows.0.name", "citations": [{"source_id": 2}, {"source_id": 1}]}],
}
reader = MarkdownIt("commonmark").enable(["table", "strikethrough"]).use(footnote_plugin)


@pytest.fixture
def export(finished, page):
    run = finished("Zoë’s / question [sandbox: completed timeout]", output=OUTPUT)
    return lambda extension: page.get(f"/runs/{run.id}/export.{extension}").content


def test_csv(export):
    assert export("csv").startswith(b"\xef\xbb\xbf")
    (row,) = csv.DictReader(io.StringIO(export("csv").decode("utf-8-sig")))
    assert (row["name"], row["name (sources)"]) == ("Zoë", f"{URLS[1]} {URLS[0]}")
    assert (row["id"], row["code"], row["rate"]) == ("'9007199254740993", "'007", "-1.50")
    assert (row["'=bad"], row["id (sources)"], row["gap (sources)"]) == (
        "'=1+1",
        "uncited",
        "not found",
    )
    assert "Sandbox" in row["Note"] and "Partial" in row["Note"]


@settings(max_examples=50, derandomize=True)
@given(st.lists(st.lists(st.text('aé ,"\n;').map(lambda text: text and f"x{text}\r"[:4]))))
def test_csv_is_quoted_as_the_standard_library_does_it(rows):
    csv.writer(expected := io.StringIO()).writerows(rows)
    assert b"".join(csvfile.write(rows)).decode("utf-8-sig") == expected.getvalue()


def test_xlsx(export):
    book = openpyxl.load_workbook(io.BytesIO(export("xlsx")))
    row = {name.value: cell for name, cell in zip(*book["Data"].rows, strict=True)}
    assert [row[name].value for name in ("Name", "ID", "Code", "Rate", "=bad", "Xml")] == [
        *("Zoë", "9007199254740993", "007", -1.5, "=1+1", "<r>x</r>")
    ]
    assert row["Rate"].number_format == "#,##0.00"
    assert row["Name"].hyperlink.target == URLS[1]
    assert row["Status"].value.startswith("Partial")
    assert "f" not in {cell.data_type for sheet in book for line in sheet.rows for cell in line}


def test_word(export):
    document = docx.Document(io.BytesIO(export("docx")))
    assert "Partial" in "".join(paragraph.text for paragraph in document.paragraphs)
    assert "9007199254740993" in [cell.text[:16] for cell in document.tables[1].columns[1].cells]


def test_markdown_has_working_footnotes_and_nothing_live(export):
    html = reader.render(export("md").decode())
    assert html.count('class="footnote-ref"') == 6 and html.count('class="footnote-item"') == 2
    assert "<code>x[1]</code>" in html and "&lt;b&gt;raw" in html and "<img" not in html
    assert URLS[2] in html and "<td>-1.50" in html


def test_json_is_the_envelope(export):
    envelope = json.loads(export("json"))
    assert (envelope["object"], envelope["output"]) == ("agent.run", OUTPUT)


@given(test_report.markdown)
def test_any_report_exports_without_coming_alive(text):
    output = Output(text, "", [Source(1, URLS[1]), Source(7, "javascript:x")], {})
    html = reader.render(markdown.write([Contents.read(output, COVER, {})]).decode())
    assert "<img" not in html and 'href="javascript' not in html
    assert word.write([Contents.read(output, COVER, {})]).startswith(b"PK")


@pytest.mark.parametrize(
    ("title", "stem"),
    [
        ('../../Who owns "A/B"?\r\n', "who-owns-a-b"),
        ("word " * 1000, ("word-" * 12)[:-1]),
        ("中国的半导体市场？" * 40, ("中国的半导体市场-" * 5)[:-3]),
        ("हिन्दी प्रश्न", "हिन्दी-प्रश्न"),
        ("???", "result"),
    ],
    ids=range(5),
)
def test_file_names(title, stem):
    assert Cover(title, DAY, []).file_name("md") == f"{stem}-2027-03-10.md"
