import io
import random
import zipfile

import openpyxl
from hypothesis import example, given, settings
from hypothesis import strategies as st
from lxml import etree

from runs.results.fields import Value
from runs.seltz.envelope import Source
from runs.sharing.exports import sheet, trail, worksheet, xlsx
from runs.sharing.exports.cover import Cover, printable
from runs.sharing.exports.sheet import Line, SheetColumn, Spreadsheet
from tests.sharing.test_exports import COVER, DAY


def table_of(texts, url="https://one.example/", width=1, **options):
    columns = [SheetColumn(str(n), f"c{n}", f"c{n}") for n in range(width)]
    lines = (
        Line("", {c.key: [Value((), "", text, (Source(1, url),))] for c in columns}, {})
        for text in texts
    )
    return Spreadsheet(columns, lines, True, **options)


def read(table, cover=COVER):
    content = b"".join(xlsx.write(table, cover))
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for name in archive.namelist():
            etree.fromstring(archive.read(name))
    return openpyxl.load_workbook(io.BytesIO(content))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.text(min_size=1))
@example(' <a href="x">&amp;\r\n\x0b_x0041_ ')
def test_any_text_stays_itself(text):
    book = read(table_of([text], f"https://one.example/{text}"), Cover(text, DAY, [text]))
    assert book["Data"]["A2"].value == book["About"]["A1"].value == printable(text)


def test_a_link_keeps_its_query_and_its_place():
    link = read(table_of(["a"], "https://one.example/é?a=1&b=2#top"))["Data"]["A2"].hyperlink
    assert (link.target, link.location) == ("https://one.example/%C3%A9?a=1&b=2", "top")


def test_columns_go_on_past_z():
    assert read(table_of(["a"], width=703))["Data"]["AAA1"].value == "c702"


def test_bytes_leave_long_before_the_last_row_is_read():
    dice = random.Random(1)
    texts = iter([dice.randbytes(20).hex() for _ in range(20_000)])
    sent = 0
    for chunk in xlsx.write(table_of(texts), COVER):
        if (sent := sent + len(chunk)) > 10_000:
            break
    assert len(list(texts)) > 15_000


def test_a_long_trail_is_read_only_once():
    header, *lines = sheet.grid(table_of([], is_long=True), Cover("", DAY, [], has_trail=True))
    assert header[2:] == [f"c0 ({part})" for part in trail.PARTS] and not lines


def test_a_full_sheet_goes_on_in_another(monkeypatch):
    monkeypatch.setattr(worksheet, "MAX_ROWS", 5)
    book = read(table_of("abc", width=2))
    assert book.sheetnames == ["Data", "Sources", "Sources 2", "About"]
    values = [[line[3] for line in book[name].values] for name in ("Sources", "Sources 2")]
    assert values == [["Value", *"aabb"], ["Value", *"cc"]]
