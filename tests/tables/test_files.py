import csv
import io
import zipfile
from datetime import date, datetime

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from runs.research import placeholders
from runs.tables import plan
from runs.tables.files import reader
from runs.tables.files.limits import TableError

QUERY = "Who runs {Company} ({Code})?"
CLEAN = 'Company,Code\n"Zoë, Inc.",007\nNA,12345678901234567890\n'
EXPECTED = ["Who runs Zoë, Inc. (007)?", "Who runs NA (12345678901234567890)?"]


def questions(data, query=QUERY):
    return plan.make(data if isinstance(data, bytes) else data.encode(), query, 1000).questions


def workbook(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for number, row in enumerate(rows, 1):
            for column, cell in enumerate(row, 1):
                value, shape = cell if isinstance(cell, tuple) else (cell, None)
                written = sheet.cell(number, column, value)
                written.number_format = shape or written.number_format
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


@pytest.mark.parametrize("data", MESSY.values(), ids=MESSY)
def test_a_messy_file_gives_the_same_questions(data):
    assert questions(data) == EXPECTED


def test_a_single_column_keeps_its_commas():
    assert questions('Company\nAcme, Inc.\n"Bolt; Ltd"', "{Company}") == ["Acme, Inc.", "Bolt; Ltd"]


def test_workbook_numbers_and_dates_read_as_a_person_would_write_them():
    cells = [2024.0, 0.1 + 0.2, 1e15, 1.5e-7, (0.185, "0.0%"), True, date(2027, 3, 1)]
    cells += [datetime.fromisoformat("2027-03-01 09:30"), "#N/A"]
    cells += [(21341234, "00000-0000"), (1 / 3, "0.00"), (date(2024, 3, 1), "mmm yyyy")]
    assert questions(workbook([["x"], *([cell] for cell in cells)]), "{x}") == [
        *("2024", "0.3", "1000000000000000", "0.00000015", "18.5%", "TRUE"),
        *("2027-03-01", "2027-03-01 09:30", "02134-1234", "0.33", "March 2024"),
    ]


def test_the_open_sheet_is_read_without_its_filtered_rows():
    book = openpyxl.load_workbook(io.BytesIO(workbook([["x"], ["old"]], [["x"], ["a"], ["b"]])))
    book.active, file = 2, io.BytesIO()
    book.active.row_dimensions[2].hidden = True
    book.save(file)
    planned = plan.make(file.getvalue(), "{x}", 99)
    assert (planned.questions, planned.set_aside[0].line) == (["b"], 2)
    assert book.active.title in planned.origin


def bomb():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", b" " * 61_000_000)
    return file.getvalue()


REFUSED = {
    "not UTF-8 text .see line 2.* Save it as": CLEAN.encode("cp1252"),
    "not UTF-8": CLEAN.encode("utf-16"),
    "zero bytes": b"C\0o\0",
    "letter was lost": CLEAN.replace("ë", "\ufffd"),
    "Line 2 has 3 cells": CLEAN.replace('"', ""),
    "Line 3 has a quotation mark": CLEAN.replace("NA", '"NA'),
    r"no column for \{Code\}. The columns are \{Company\}, \{Town\}": "List\nCompany;Town\na;b",
    r"The columns are \{Firm\}, \{Town\}": "List\nFirm;Town\na, b, c;d\ne;f\ng;h",
    "Line 1 and line 3 could both": "Company,Code\na,b\nCode,Company,c",
    "Line 1 and line 2 could both": "Company, Code, and more\nCompany,Code\na,b",
    "Line 2 has a quotation": 'Company\tCode\n"a\t1\nb\t2\nc 5"\t3',
    "“Ã«” where": CLEAN.encode().decode("cp1252"),
    r"columns are \{Name\}, \{Town\}, \{Note\}": "Name,Town,Note\na,b\nc,d\ne,f",
    "Two columns": "Company,Code,code\na,b,c",
    "no rows under": "Company,Code\n",
    "no rows to read": "\n\n",
    "No row is complete": "Company,Code\na,\n",
    "more than 20,000 rows": "Company,Code\n" + "a,b\n" * 20_001,
    "more than 100 columns": "Company,Code" + ",x" * 99,
    "larger than 10 MB": b"x" * 10_000_001,
    "more than 1,000 characters": f"Company,Code\na,{'b' * 1000}",
    "unpacks to more than": bomb(),
    "damaged": b"PK\x03\x04nonsense",
    "old or password-protected": b"\xd0\xcf\x11\xe0",
}


@pytest.mark.parametrize("message", REFUSED)
def test_what_cannot_be_read_with_confidence_is_refused_with_its_cause(message):
    with pytest.raises(TableError, match=message):
        questions(REFUSED[message])


def test_incomplete_and_repeated_rows_are_set_aside():
    planned = plan.make(b"Company,Code,Note\na,1\n,2\nA,1,other\n", QUERY, 1000)
    assert [(row.line, row.question, row.problem) for row in planned.set_aside] == [
        (3, "", "Skipped: no Company"),
        (4, "Who runs a (1)?", "Repeats line 2, and shares its result"),
    ]


def test_placeholders_inside_json_and_with_a_leading_digit():
    assert placeholders.names('{"name": {Company}} in {2024 revenue}') == [
        "Company",
        "2024 revenue",
    ]


def test_other_braces_stay_text():
    template = 'As {"a": 1} or {1, 2} or {} or {{Company}} or \\d{3}: { company } in {2024}'
    assert placeholders.names(template) == ["company"]
    assert questions("Company,2024\n{2024},x", template) == [
        'As {"a": 1} or {1, 2} or {} or {{Company}} or \\d{3}: {2024} in x'
    ]


cells = st.text(' ,;|"\nab0é', max_size=6).map(lambda text: f"<{text}>")


@given(st.lists(st.lists(cells, min_size=2, max_size=2), min_size=1), st.sampled_from(",;\t|"))
def test_whatever_a_csv_writer_wrote_is_read_back(rows, separator):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([["Company", "Code"], *rows])
    assert [cells for _, cells in reader.read(text.getvalue().encode(), QUERY).lines] == rows


@given(st.binary(max_size=40) | st.text('Company,Code;\n\r"sep=', max_size=40).map(str.encode))
def test_any_bytes_are_read_or_refused(data):
    try:
        assert questions(data, "{C}")
    except TableError as error:
        assert str(error)
