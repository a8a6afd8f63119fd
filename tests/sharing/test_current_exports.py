"""What leaves the team: current values by default, and the review trail only when asked for."""

import csv
import io
import json
import re
import zipfile

import openpyxl
import pytest

from runs.models import Review, Run

A, B, UNLISTED, NEWS = (f"https://{name}.example/page" for name in ("a", "b", "unlisted", "news"))
FIRM = {
    "name": "Acme",
    "ceo_name": "Wrongman",
    "employees": 777001,
    "revenue": 555002,
    "founded": 1991,
    "listed": False,
    "city": None,
    "investors": ["Sequoia", "Benchmark", "Accel"],
}
CITED = {"name": [1, 2], "ceo_name": [1], "employees": [1], "revenue": [2], "founded": [2]}
CITED |= {"investors.0": [1], "investors.1": [1], "investors.2": [2]}
OUTPUT = {
    "text": "Acme makes anvils [1].",
    "structured": json.dumps({"firms": [FIRM]}),
    "sources": [{"id": 1, "url": A}, {"id": 2, "url": B}],
    "grounding": [
        *(
            {"field": f"firms.0.{field}", "citations": [{"source_id": n} for n in ids]}
            for field, ids in CITED.items()
        ),
        {"field": "firms.0.listed", "citations": [{"source_id": 9, "url": UNLISTED}]},
    ],
}
KINDS = ("md", "docx", "csv", "xlsx")
INTERNAL = ("Wrongman", "777001", "555002", "Benchmark", "do not tell", "analyst", "/runs/")


@pytest.fixture
def export(finished, page, analyst):
    run = finished("Secret prompt", output=OUTPUT)
    Run.objects.filter(pk=run.pk).update(title="Anvil makers", has_own_title=True)
    for key, correction in (("employees", "8,200"), ("revenue", ""), ("investors.1", "Index")):
        said = {"verdict": "wrong", "correction": correction, "note": "do not tell"}
        page.post(f"/runs/{run.id}/value/?key=firms.0.{key}", said)
    Review.objects.create(
        run=run,
        key="firms.0.ceo_name",
        verdict="wrong",
        correction="Jo Park",
        source_url=NEWS,
        by=analyst,
    )
    return lambda kind: page.get(f"/runs/{run.id}/export.{kind}")


def everything_in(reply):
    """With the links, the document's properties and the file's name."""
    parts = [content := reply.getvalue()]
    if content.startswith(b"PK"):
        archive = zipfile.ZipFile(io.BytesIO(content))
        # Word's numbers are grouped.
        parts = [re.sub(rb"(?<=\d),(?=\d{3})", b"", archive.read(n)) for n in archive.namelist()]
    return b"".join(parts).decode(errors="ignore") + reply["Content-Disposition"]


def workbook(reply):
    return openpyxl.load_workbook(io.BytesIO(reply.getvalue()))


def csv_rows(reply):
    return list(csv.DictReader(io.StringIO(reply.getvalue().decode("utf-8-sig"))))


@pytest.mark.parametrize("kind", KINDS)
def test_an_export_has_current_values_and_nothing_internal(export, kind):
    text = everything_in(export(kind))
    assert [word for word in (*INTERNAL, "Secret", "secret", "trail") if word in text] == []
    for words in ("Jo Park", "8200", "Index", NEWS, UNLISTED, "Sandbox", "anvil-makers-2027"):
        assert words in text
    assert "corrected by the team" in text.lower() and "withheld by the team" in text.lower()


@pytest.mark.parametrize("kind", KINDS)
def test_the_trail_has_it_all_and_says_so(export, kind):
    text = everything_in(export(f"{kind}?trail=1"))
    internal = [word for word in INTERNAL if kind != "csv" or word != "/runs/"]
    for words in (*internal, "Jo Park", NEWS, "with review trail", f"with-review-trail.{kind}"):
        assert words in text
    assert "Secret" not in text


@pytest.mark.parametrize("kind", ["md", "docx"])
def test_the_notice_stands_above_the_report(export, kind):
    text = everything_in(export(kind))
    assert text.index("corrected 3 values and withheld 1 value") < text.index("makes anvils")


def test_json_stays_the_envelope(export):
    reply = export("json?trail=1")
    assert reply.json()["output"] == OUTPUT and "trail" not in reply["Content-Disposition"]


def test_eight_facts_are_eight_columns(export):
    row = {name.value: cell for name, cell in zip(*workbook(export("xlsx"))["Data"], strict=True)}
    assert {name: cell.value for name, cell in row.items()} == {
        "Name": "Acme",
        "CEO name": "Jo Park",
        "Employees": 8200,
        "Revenue": "Withheld",
        "Founded": 1991,
        "Listed": "No",
        "City": None,
        "Investors": "Sequoia; Index; Accel",
    }
    assert (row["Employees"].number_format, row["Founded"].number_format) == ("#,##0", "0")
    marked = [name for name, cell in row.items() if cell.fill.fill_type]
    assert marked == ["CEO name", "Employees", "Revenue", "Investors"]
    assert [row[name].hyperlink.target for name in ("CEO name", "Founded")] == [NEWS, B]
    assert row["Investors"].hyperlink.location == "'Sources'!A10"


def test_the_sources_sheet_has_a_line_for_each_item_and_source(export):
    sheet = workbook(export("xlsx"))["Sources"]
    header, *lines = sheet.values
    assert header == ("Row", "Record", "Field", "Value", "From", "Source")
    assert {line[:2] for line in lines} == {(2, "Acme")}
    assert [line[2:] for line in lines] == [
        ("Name", "Acme", "Seltz", A),
        ("Name", "Acme", "Seltz", B),
        ("CEO name", "Jo Park", "Corrected by the team", NEWS),
        ("Employees", 8200, "Corrected by the team", "Uncited"),
        ("Revenue", None, "Withheld by the team", None),
        ("Founded", 1991, "Seltz", B),
        ("Listed", "No", "Seltz", UNLISTED),
        ("City", None, "Seltz", "Not found"),
        ("Investors", "Sequoia", "Seltz", A),
        ("Investors", "Index", "Corrected by the team", "Uncited"),
        ("Investors", "Accel", "Seltz", B),
    ]
    assert sheet["F10"].hyperlink.target == A


def test_csv_says_which_source_backs_which_item(export):
    (row,) = csv_rows(export("csv"))
    assert (row["employees"], row["revenue"], row["listed"]) == ("8200", "", "No")
    assert row["ceo_name (sources)"] == f"corrected by the team: {NEWS}"
    assert row["investors (sources)"].splitlines() == [
        f"1. Sequoia: {A}",
        "2. Index: corrected by the team",
        f"3. Accel: {B}",
    ]


def test_the_trail_says_which_item_was_corrected(export):
    (row,) = csv_rows(export("csv?trail=1"))
    assert row["investors"] == "Sequoia; Benchmark; Accel"
    assert row["investors (correction)"] == "2. Benchmark: Index"
    assert "Benchmark [^1] *(corrected to Index)*" in export("md?trail=1").text


@pytest.mark.filterwarnings("error:Ignoring URL")
@pytest.mark.parametrize(
    ("tail", "is_linked"), [("a" * 1900, True), ("{é" * 900, False)], ids=["fits", "grows"]
)
def test_a_link_is_measured_after_escaping(finished, page, tail, is_linked):
    output = OUTPUT | {"sources": [{"id": 1, "url": A + tail}]}
    book = workbook(page.get(f"/runs/{finished(output=output).id}/export.xlsx"))
    assert (book["Data"]["A2"].value, book["Sources"]["F2"].value) == ("Acme", A + tail)
    assert bool(book["Data"]["A2"].hyperlink) == bool(book["Sources"]["F2"].hyperlink) == is_linked
