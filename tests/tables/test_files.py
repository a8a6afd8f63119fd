import csv
import io
import zipfile
from datetime import date

import openpyxl
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.utils.datetime import MAC_EPOCH

from runs.research import placeholders
from runs.tables.files import formats, reader
from runs.tables.files.limits import TableError

QUERY = "Who runs {Company} ({Code})?"
CLEAN = 'Company,Code\n"Zoë, Inc.",007\nNA,12345678901234567890\n'
EXPECTED = [["Zoë, Inc.", "007"], ["NA", "12345678901234567890"]]


def read(data, *args, **options):
    return reader.read(data if isinstance(data, bytes) else data.encode(), *args, **options)


def rows(data, *args, **options):
    return [row.cells for row in read(data, *args, **options).rows]


def rewritten(data, changes):
    source, file = zipfile.ZipFile(io.BytesIO(data)), io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name in source.namelist():
            xml = source.read(name).decode()
            for old, new in changes.items():
                xml = xml.replace(old, new)
            archive.writestr(name, xml)
    return file.getvalue()


def workbook(*sheets, merged=(), hidden=(), **settings):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, value in settings.items():
        setattr(book, name, value)
    for lines in sheets:
        sheet = book.create_sheet()
        for number, row in enumerate(lines, 1):
            for column, cell in enumerate(row, 1):
                value, shape = cell if isinstance(cell, tuple) else (cell, None)
                written = sheet.cell(number, column, value)
                written.number_format = shape or written.number_format
    for cells in merged:
        sheet.merge_cells(cells)
    for number in hidden:
        sheet.row_dimensions[number].hidden = True
    book.save(file)
    return file.getvalue()


SEMICOLONS = "Company;Code\nZoë, Inc.;007\nNA;12345678901234567890"
MESSY = {
    "clean": CLEAN,
    "semicolons": SEMICOLONS,
    "tabs": SEMICOLONS.replace(";", "\t"),
    "sep line": f"sep=;\r\n{SEMICOLONS}",
    "BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "title": f"Targets, 2027, all regions\nCompany\n\n{SEMICOLONS}",
    "empty rows": "\n,\n" + CLEAN.replace("\n", "\n\n , \n"),
    "header case and spaces": CLEAN.replace("Company,Code", " COMPANY\xa0, code "),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "empty first column": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "repeated header": CLEAN.replace("NA,", "company,CODE\nNA,"),
    "code fence": f"Here you are:\n```csv\n{CLEAN}```\nAnything else?",
    "Markdown": "Here you are:\n\n| Company | Code |\n|:--|--:|\n| **Zoë, Inc.** | `007` |\n"
    "| [NA](https://example.com) | 12345678901234567890 |\n\nAnything else?",
    "Markdown without borders": SEMICOLONS.replace(";", " | ").replace("\n", "\n--- | ---\n", 1),
    "footnote with commas": f"{CLEAN}\nSource: CRM, March, all regions",
    "workbook": workbook(
        [["Notes"]],
        [
            ["Targets"],
            [],
            ["company", "Code"],
            ["Zoë, Inc.", (7, "000")],
            ["NA", "12345678901234567890"],
        ],
    ),
}


@pytest.mark.parametrize("hint", [{"template": QUERY}, {"known": ["Company", "Town"]}, {}])
@pytest.mark.parametrize("data", MESSY.values(), ids=MESSY)
def test_a_messy_file_gives_the_same_rows(data, hint):
    assert rows(data, **hint) == EXPECTED


@pytest.mark.parametrize("template", ["{Company}", ""])
@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ('Company\nAcme, Inc.\n"Bolt; Ltd"', [["Acme, Inc."], ["Bolt; Ltd"]]),
        ("Company\nAcme, Inc.\nBolt, LLC", [["Acme, Inc."], ["Bolt, LLC"]]),
        ("My list\n\nCompany\nAcme", [["Acme"]]),
        ("Company\n1. Acme\n2. Bolt", [["Acme"], ["Bolt"]]),
        ("Company\n1. FC Köln\nTotal", [["1. FC Köln"], ["Total"]]),
        ("Company,Type\nAirbus,Company\nOxfam,Aid", [["Airbus", "Company"], ["Oxfam", "Aid"]]),
        ("Company,Type\nOxfam,Aid\nAirbus,Company", [["Oxfam", "Aid"], ["Airbus", "Company"]]),
        ("Company,Notes\nAcme,itâ€™s \ufffd", [["Acme", "itâ€™s \ufffd"]]),
        ('Company,Product\n"Big" Joe Ltd,desk\nA,b', [["Big Joe Ltd", "desk"], ["A", "b"]]),
        ('Company,Notes\nAcme,"a|b\n--|--\n```\nc\n```"', [["Acme", "a|b\n--|--\n```\nc\n```"]]),
        ("Company,Sales\nTotal,5\nAcme,6", [["Total", "5"], ["Acme", "6"]]),
        ("Company,City\nAcme,Oslo\nTotal,Paris", [["Acme", "Oslo"], ["Total", "Paris"]]),
        ("Company,Sales\nAcme,5\nTotal Wine,6", [["Acme", "5"], ["Total Wine", "6"]]),
        ("Company,City\nAcme,Oslo\n\nBolt", [["Acme", "Oslo"], ["Bolt", ""]]),
        ("Sales, net\nCompany;Sales\nA;1,5\nB;2,5", [["A", "1,5"], ["B", "2,5"]]),
    ],
)
def test_rows_that_look_like_something_else_are_rows(data, expected, template):
    assert rows(data, template) == expected


@pytest.mark.parametrize(
    "ending",
    ["Total,11", "Grand total:,€11.00", "\nSource: CRM export", "Total,11\n* estimated\nby Ann"],
)
def test_closing_rows_are_set_aside_and_can_be_taken_back(ending):
    data = f"Company,Sales\nAcme,5\nBolt,6\n{ending}"
    sheet, kept = read(data), read(data, keep_closing=True)
    assert [row.line for row in sheet.rows] == [2, 3]
    assert all(row.is_closing and row.reason for row in sheet.set_aside)
    assert [row.cells for row in kept.rows[2:]] == [row.cells for row in sheet.set_aside]
    assert not kept.set_aside


@pytest.mark.parametrize(
    ("data", "template", "header"),
    [
        ("Acme\nBolt", "Who runs {Company}?", "Company"),
        ("Acme, Inc.\nBolt, LLC", "", "Name"),
        ("Acme\t5\nBolt\t6", "", "Name\tColumn 2"),
    ],
)
def test_a_missing_header_comes_with_the_line_that_fixes_it(data, template, header):
    with pytest.raises(reader.MissingHeader, match="header line is missing") as raised:
        read(data, template)
    assert raised.value.header == header
    assert len(rows(f"{header}\n{data}", template)) == 2


@pytest.mark.parametrize("data", ["Acme", "Acme, Inc.\nBolt", "Acme\nParis, Texas\nBolt, LLC"])
def test_names_for_a_known_table_need_no_header(data):
    sheet = read(data, known=["Company", "City"])
    assert sheet.columns == ["Company"]
    assert [row.cells for row in sheet.rows] == [[name] for name in data.splitlines()]


def test_rows_for_a_known_table_need_its_name_column():
    with pytest.raises(TableError, match=r"no column for \{Company\}"):
        read("Firm,City\nAcme,Oslo", known=["Company", "City"])


def test_columns_get_distinct_names():
    assert read("Company,Note,,note\na,b,c,d").columns == [
        "Company",
        "Note",
        "Column 3",
        "note (2)",
    ]


ACCOUNTING = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'


@pytest.mark.parametrize(
    ("value", "shape", "shown"),
    [
        (2024.0, "General", "2024"),
        (0.1 + 0.2, "General", "0.3"),
        (1e15, "General", "1000000000000000"),
        (-1.5e-7, "General", "-0.00000015"),
        (0.185, "0.0%", "18.5%"),
        (2.675, "0.00", "2.68"),
        (0.5, "#.##", ".5"),
        (21341234, "00000-0000", "02134-1234"),
        (1234567.5, "#,##0.00\\ [$€-407]", "1,234,567.50 €"),
        (-5, ACCOUNTING, "$(5.00)"),
        (0, ACCOUNTING, "$-"),
        (-3, "0;[Red]-0", "-3"),
        (1250000, '0.0,,"M"', "1.3M"),
        (12345, "0.00E+00", "1.23E+04"),
        (1.5, "# ?/?", "1 1/2"),
        (2125551234, "[<=9999999]###-####;(###) ###-####", "(212) 555-1234"),
        (46082, "[$-F800]dddd, mmmm d, yyyy", "Sunday, March 1, 2026"),
        (46082.5625, "d-mmm-yy h:mm AM/PM", "1-Mar-26 1:30 PM"),
        (1.5, "[h]:mm:ss", "36:00:00"),
        (1e9, "yyyy", "1000000000"),
    ],
)
def test_a_number_is_shown_under_its_format(value, shape, shown):
    assert formats.show(value, shape) == shown


@given(st.floats(allow_nan=False), st.text('0#?.,;%/E+ "[]\\_ymdhs@<1', max_size=8))
def test_any_format_shows_something(value, shape):
    assert isinstance(formats.show(value, shape), str)


@pytest.mark.parametrize("settings", [{}, {"epoch": MAC_EPOCH}, {"iso_dates": True}])
def test_workbook_cells_are_as_shown_and_keep_their_values(settings):
    cells = [(1200.5, '"€"#,##0.00'), (42, '"INV-"0000'), (date(2024, 1, 1), "yyyy")]
    cells += [(date(2026, 3, 1), "mm/yyyy"), (date(2026, 3, 1), "mm-dd-yy"), True, "#N/A"]
    (row,) = read(workbook([[None, *"abcdefg"], [None, *cells]], **settings)).rows
    assert row.cells == ["€1,200.50", "INV-0042", "2024", "03/2026", "2026-03-01", "TRUE", ""]
    assert row.typed == {
        0: (1200.5, '"€"#,##0.00'),
        1: (42, '"INV-"0000'),
        2: (45292, "yyyy"),
        3: (46082, "mm/yyyy"),
        4: (46082, "yyyy-mm-dd"),
    }


def test_the_open_sheet_is_read_without_its_filtered_rows():
    data = workbook([["x"], ["old"]], [["x"], ["a"], ["b"]], hidden=[2], _active_sheet_index=2)
    sheet = read(data, "{x}", keep_closing=True)
    assert [row.cells for row in sheet.rows] == [["b"]]
    assert sheet.set_aside == [reader.SetAside(2, ["a"], "hidden in the workbook", False)]
    assert "Sheet2" in sheet.origin


def test_a_cover_sheet_and_labels_over_the_columns_are_passed_over():
    lines = [["Details", None, "Values"], ["Company", "City", "Sales"], ["Acme", "Oslo", 5]]
    data = workbook([["Our export"], ["Made in March"]], lines)
    assert rows(data) == [["Acme", "Oslo", "5"]]


def test_a_merged_cell_is_in_each_of_its_rows():
    lines = [["Title"], ["Company", "Code"], ["Acme", 7], ["Bolt"], [None, 8]]
    sheet = read(workbook(lines, merged=["A1:B1", "B3:B4", "A4:A5"]), QUERY)
    assert [row.cells for row in sheet.rows] == [["Acme", "7"], ["Bolt", "7"], ["Bolt", "8"]]
    assert sheet.rows[1].typed == {1: (7, "General")}


def test_a_header_merged_over_two_rows_is_no_row():
    lines = [["Company", "Sales"], [None, 2025, 2026], ["Acme", 1, 2]]
    sheet = read(workbook(lines, merged=["A1:A2", "B1:C1"]), "{Company}")
    assert (sheet.columns, len(sheet.rows)) == (["Company", "2025", "2026"], 1)


@pytest.mark.parametrize("template", [QUERY, ""])
def test_a_stray_note_is_an_unnamed_column(template):
    sheet = read(workbook([["Company", "Code"], ["Acme", "a", None, "call"]]), template)
    assert sheet.columns == ["Company", "Code", "Column 4"]
    assert sheet.rows[0].cells == ["Acme", "a", "call"]


def test_a_formula_with_no_result_is_named_and_refused_only_where_it_is_needed():
    data = workbook([["Company", "Code"], ["Acme", "=1+1"]])
    with pytest.raises(TableError, match="“Code” has a formula with no saved result on line 2"):
        read(data, QUERY)
    assert "no saved result" in read(data, "{Company}").origin


def test_a_zero_that_stands_in_for_a_result_is_not_read():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["Company", "=B1"])
        sheet.write(0, 1, "Code")
        sheet.write_formula(1, 1, "=1+1", value=2)
    assert rows(file.getvalue(), "{Code}") == [["", "2"]]
    with pytest.raises(TableError, match="no saved result"):
        read(file.getvalue())


def test_a_strict_workbook_is_read():
    usual, strict = "http://schemas.openxmlformats.org/", "http://purl.oclc.org/ooxml/"
    parts = ["spreadsheetml/2006/main", "officeDocument/2006/relationships"]
    changes = {usual + part: strict + part.replace("/2006", "") for part in parts}
    assert rows(rewritten(MESSY["workbook"], changes), QUERY) == EXPECTED


def test_a_long_workbook_is_refused_before_its_rows_are_parsed():
    row = "<row><c><v>1</v></c></row>"
    changes = {"</sheetData>": f"{row * 20_001}<broken></sheetData>"}
    with pytest.raises(TableError, match="more than 20,000 rows"):
        read(rewritten(workbook([["x"]]), changes), "{x}")


def test_a_text_repeated_without_end_is_refused():
    lines = [["x", "y"], *([number, "a" * 32_000 if not number else None] for number in range(999))]
    with pytest.raises(TableError, match="more than 30,000,000 characters"):
        read(workbook(lines, merged=["B2:B1000"]))


def bomb():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 61_000_000)
    return file.getvalue()


REFUSED = {
    "not UTF-8 text .see line 2.* Save it as": CLEAN.encode("cp1252"),
    "not UTF-8": CLEAN.encode("utf-16"),
    "zero bytes": b"C\0o\0",
    "Line 2 has 3 cells": CLEAN.replace('"', ""),
    "Line 3 has a quotation mark": CLEAN.replace("NA", '"NA'),
    r"no column for \{Code\}. The columns are \{Company\}, \{Town\}": "List\nCompany;Town\na;b",
    r"The columns are \{Firm\}, \{Town\}": "List\nFirm;Town\na, b, c;d\ne;f\ng;h",
    "Line 1 and line 3 could both": "Code,Company\n\nCompany,Code\na,b",
    "Line 1 and line 2 could both": "Company, Code, and more\nCompany,Code\na,b",
    "Line 1 and line 4 could both": "Firm,Type\na,b\nc,d\ne,Company\nf,g",
    "Line 2 has a quotation": 'Company\tCode\n"a\t1\nb\t2\nc 5"\t3',
    r"columns are \{Name\}, \{Town\}, \{Note\}": "Name,Town,Note\na,b\nc,d\ne,f",
    "Two columns": "Company,Code,code\na,b,c",
    "no rows under": "Company,Code\n",
    "no rows to read": "\n\n",
    "more than 20,000 rows": "Company,Code\n" + "a,b\n" * 20_001,
    "more than 100 columns": "Company,Code" + ",x" * 99,
    "larger than 10 MB": b"x" * 10_000_001,
    "unpacks to more than": bomb(),
    "damaged": b"PK\x03\x04nonsense",
    "old or password-protected": b"\xd0\xcf\x11\xe0",
}


@pytest.mark.parametrize("message", REFUSED)
def test_what_cannot_be_read_with_confidence_is_refused_with_its_cause(message):
    with pytest.raises(TableError, match=message):
        read(REFUSED[message], QUERY)


def test_placeholders_inside_json_and_with_a_leading_digit():
    assert placeholders.names('{"name": {Company}} in {2024 revenue}') == [
        "Company",
        "2024 revenue",
    ]


def test_other_braces_stay_text():
    template = 'As {"a": 1} or {1, 2} or {} or {{Company}} or \\d{3}: { company } in {2024}'
    assert placeholders.names(template) == ["company"]
    assert rows("Company,2024\n{2024},x", template) == [["{2024}", "x"]]
    assert placeholders.Template(template).fill({"company": "{2024}", "2024": "x"}) == (
        'As {"a": 1} or {1, 2} or {} or {{Company}} or \\d{3}: {2024} in x'
    )


cells = st.text(' ,;|"\nab0é', max_size=6).map(lambda text: f"<{text}>")


@given(st.lists(st.lists(cells, min_size=2, max_size=2), min_size=1), st.sampled_from(",;\t|"))
def test_whatever_a_csv_writer_wrote_is_read_back(written, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([["Company", "Code"], *written])
    assert rows(text.getvalue(), QUERY) == written


@given(
    st.binary(max_size=40) | st.text('Company,Code;\n\r"sep=|-`', max_size=40),
    st.sampled_from([{"template": "{C}"}, {"known": ["C"]}, {}]),
)
def test_any_bytes_are_read_or_refused(data, hint):
    try:
        assert rows(data, **hint)
    except TableError as error:
        assert str(error)
