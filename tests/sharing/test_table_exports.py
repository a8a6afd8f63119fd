import io
import json
from datetime import date

import openpyxl
import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from runs.models import Row
from tests.sharing.conftest import NUMBER, TEXT, asking
from tests.sharing.test_current_exports import csv_rows, everything_in, workbook

KINDS = ("csv", "xlsx", "docx")


@pytest.fixture
def export(page):
    return lambda table, kind: page.get(f"/tables/{table.id}/export.{kind}")


def test_values_are_current_and_hidden_columns_never_leave(table, export):
    for kind in KINDS:
        text, trail = (
            everything_in(export(table, f"{kind}?c2=<zzz&sort=2{more}"))
            + everything_in(export(table, f"{kind}?{more}"))
            for more in ("", "&trail=1")
        )
        assert all(words in text for words in ("Jo Park", "Sandbox", "targets-"))
        for words in (table.wrong, "do not tell"):
            assert words not in text and words in trail
        assert "/tables/" not in text and "/runs/" not in text
        for words in ("Codename", "Bluebird", "zzz", "private-file"):
            assert words not in text + trail


def test_it_follows_the_screen(table, export, page):
    url = table.get_absolute_url()
    page.post(f"{url}columns/left/", {"column": 4})
    page.post(f"{url}columns/rename/", {"column": 3, "name": "=Boss"})
    page.post(f"{url}rows/remove/", {"row": table.rows.latest("id").id})
    rows = csv_rows(export(table, "csv?sort=1&page=2"))
    assert [row["Company"] for row in rows] == ["Lumenmoss", "Quillfeather"]
    assert list(rows[0])[:4] == ["Company", "Staff", "Staff (sources)", "'=Boss"]
    assert len(csv_rows(export(table, "csv?c1=lumen"))) == 1
    assert not csv_rows(export(table, "csv?show=removed"))
    assert "export.xlsx?c1=lumen" in page.get(f"{url}?c1=lumen").text
    for kind in KINDS:
        assert export(table, f"{kind}?c1=nothing").status_code == 200
    assert export(table, "pdf").status_code == 404


def test_a_review_stays_with_its_own_question(table, add_question, export):
    add_question(table, asking("Who leads {Company}?", ceo=TEXT))
    row = csv_rows(export(table, "csv?trail=1"))[0]
    assert row["CEO (correction)"] == "Jo Park" and not row["CEO 2 (correction)"]


def test_a_list_gives_a_line_for_each_record(make_table, export):
    deals = {
        "type": "array",
        "items": {"type": "object", "properties": {"target": TEXT, "year": NUMBER}},
    }
    table = make_table("Company\nQuillfeather", asking("On {Company}", ceo=TEXT, deals=deals))
    data = json.loads(table.rows.get().answers.get().run.body.output.structured)
    book = workbook(export(table, "xlsx"))
    header, *lines = book["Data"].values
    assert header == ("Company", "CEO", "Deals › Target", "Deals › Year") and len(lines) > 1
    assert lines == [("Quillfeather", data["ceo"], d["target"], d["year"]) for d in data["deals"]]
    assert book["Sources"]["B2"].value == f"Quillfeather › {lines[0][2]}"


def test_a_report_is_whole_with_its_sources(make_table, export):
    table = make_table("Company\nQuillfeather", asking("On {Company}"))
    output = table.rows.get().answers.get().run.body.output
    (row,) = csv_rows(export(table, "csv"))
    assert row["Report"] == output.text
    assert f"[1] {output.sources[0].url}" in row["Report (sources)"]
    assert workbook(export(table, "xlsx"))["Sources"]["D2"].value == "[1]"
    assert "footnoteReference" in everything_in(export(table, "docx"))


def test_it_says_which_rows_are_partial_or_skipped(make_table, export):
    rows = "Company,Code\nLumenmoss,1\nLumenmoss [sandbox: completed timeout],2\nQuillfeather,"
    table = make_table(rows, asking("On {Company} {Code}", ceo=TEXT))
    statuses = [line[-1] for line in workbook(export(table, "xlsx"))["Data"].values]
    assert [status[:7] for status in statuses] == ["Status", "Complet", "Partial", "Skipped"]
    assert csv_rows(export(table, "csv"))[2]["Note"].startswith("Skipped: no Code.")


def test_numbers_and_dates_from_a_workbook_go_back_as_they_came(make_table, export):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Company", "Stake", "Met"])
    book.active.append(["Quillfeather", 0.25, date(2026, 5, 4)])
    book.active["B2"].number_format = "0%"
    book.save(file)
    table = make_table(file.getvalue(), asking("On {Company}", ceo=TEXT))
    data = workbook(export(table, "xlsx"))["Data"]
    assert (data["B2"].value, data["B2"].number_format) == (0.25, "0%")
    assert data["C2"].value.date() == date(2026, 5, 4)


def test_queries_do_not_grow_with_each_row(table, export):
    def queries(kind):
        with CaptureQueriesContext(connection) as made:
            export(table, kind).getvalue()
        return len(made)

    for kind in KINDS:
        assert queries(f"{kind}?c1=quill") == queries(f"{kind}?c1=u")


def test_word_states_its_limit(table, export):
    Row.objects.bulk_create(Row(table=table) for _ in range(1000))
    assert csv_rows(export(table, "csv"))[-1]["Status"] == "queued"
    reply = export(table, "docx")
    assert reply.status_code == 400 and "takes 1,000 rows, and this has 1,003" in reply.text
