"""Adding questions and rows pays only for what is missing."""

import json
import re

import pytest

from runs.models import EPOCH, ImportState, Table
from runs.worker import leases
from tests.support.forms import hidden
from tests.tables.conftest import asked, cells, fields, pay, texts

LIST = {"properties": {"companies": {"items": {"properties": {"name": {}, "ceo": {}}}}}}


def add_question(page, table, query, *names):
    url = f"{table.get_absolute_url()}questions/new/"
    return pay(page, url, query=query, output_schema=fields(*names))


def add_rows(page, table, rows):
    return pay(page, f"{table.get_absolute_url()}rows/new/", rows=rows)


@pytest.fixture
def listed(finished, page, settle):
    """A table from a run's list, in which one value had been corrected."""
    run = finished("Find 4 energy storage companies", LIST)
    correction = {"verdict": "wrong", "correction": "Jo Park"}
    page.post(f"/runs/{run.id}/value/?key=companies.1.ceo", correction)
    pay(page, f"/runs/{run.id}/table/", query="Where is {Name}?", output_schema=fields("city"))
    settle()
    return Table.objects.get()


def test_a_list_keeps_its_citations_and_reviews(listed, seltz):
    assert asked(seltz)[1:] == [f"Where is {name}?" for name in texts(listed, "Name")]
    assert len(seltz.started) == 5 and texts(listed, "CEO")[1] == "Jo Park"
    assert all(cell.values[0]["source"] for cell in cells(listed, "Name"))


def test_find_more_leaves_out_what_is_held_and_asks_only_the_new(listed, page, settle, seltz):
    url, held = listed.get_absolute_url(), texts(listed, "Name")
    page.post(f"{url}more/", {"count": 3} | hidden(page.get(f"{url}more/")))
    settle()
    assert all(name in asked(seltz)[5] for name in held)
    offer = re.search(r'href="([^"]+)">Add the 3 found', page.get(url).text)[1]
    pay(page, offer, record=[0, 2])
    settle()
    new = texts(listed, "Name")[4:]
    assert len(new) == 2 and asked(seltz)[6:] == [f"Where is {name}?" for name in new]
    assert "found…" not in page.get(url).text


def test_a_question_uses_current_values_and_a_row_without_one_waits(listed, page, settle, seltz):
    run = listed.source
    page.post(f"/runs/{run.id}/value/?key=companies.0.ceo", {"verdict": "wrong"})
    settle()
    add_question(page, listed, "Who is {ceo}?", "country")
    settle()
    assert asked(seltz)[5] == "Who is Jo Park?" and len(seltz.started) == 8
    assert cells(listed, "Country")[0].status == "Skipped: no CEO"
    page.post(
        f"/runs/{run.id}/value/?key=companies.0.ceo", {"verdict": "wrong", "correction": "Al"}
    )
    settle()
    pay(page, f"{listed.get_absolute_url()}refresh/?cells=missing")
    settle()
    assert asked(seltz)[8:] == ["Who is Al?"]


def test_new_rows_get_every_question_each_after_the_one_it_needs(table, page, settle, seltz):
    add_question(page, table, "Who is {CEO}?", "city")
    settle()
    add_rows(page, table, "COMPANY\n  lumenMOSS \nPebblewick\npebblewick")
    settle(), settle()
    assert texts(table, "Company")[3:] == ["Pebblewick"]
    assert asked(seltz)[6:] == ["About Pebblewick", f"Who is {texts(table, 'CEO')[3]}?"]


def test_typed_names_need_no_header(table, page, settle):
    add_rows(page, table, "Pebblewick\nCindervale")
    settle()
    assert texts(table, "Company")[3:] == ["Pebblewick", "Cindervale"]


def test_the_same_question_is_not_added_twice(table, page, settle, seltz):
    assert "The table has this question" in add_question(page, table, "About {Company}", "ceo").text
    settle()
    assert len(seltz.started) == 3


def test_a_question_outlives_the_renaming_of_its_column(table, page, settle, seltz):
    page.post(f"{table.get_absolute_url()}columns/rename/", {"column": 1, "name": "Firm"})
    add_rows(page, table, "Firm\nPebblewick")
    settle()
    assert asked(seltz)[3:] == ["About Pebblewick"]


def test_removed_rows_are_not_paid_for_and_come_back_whole(table, page, settle, seltz):
    url, row, before = table.get_absolute_url(), table.rows.first(), texts(table, "CEO")
    shown = page.post(f"{url}rows/remove/", {"row": row.pk}, follow=True).text
    assert "1 row removed" in shown and "Quillfeather" not in shown
    assert "It was removed" in add_rows(page, table, "Quillfeather").text
    add_question(page, table, "Where is {Company}?", "city")
    settle()
    assert asked(seltz)[3:] == ["Where is Lumenmoss?", "Where is Zephyrquay?"]
    assert before[0] in page.post(f"{url}rows/restore/", {"row": row.pk}, follow=True).text


def test_a_row_removed_while_it_is_queued_is_not_sent(table, page, settle, seltz):
    add_question(page, table, "Where is {Company}?", "city")
    page.post(f"{table.get_absolute_url()}rows/remove/", {"row": table.rows.first().pk})
    settle()
    assert asked(seltz)[3:] == ["Where is Lumenmoss?", "Where is Zephyrquay?"]


def test_run_again_fills_the_row(start, page, tick, settle, seltz):
    table = start("Company\nQuillfeather\nLumenmoss", schema=fields("ceo"))
    tick(times=2)
    seltz.edit(seltz.started[0], status="failed", stop_reason="internal_error")
    settle()
    failed = table.rows.get(is_failed=True).answers.get().run
    again = page.get(f"/runs/new/?from={failed.id}", follow=True).redirect_chain[-1][0]
    pay(page, again)
    settle()
    assert asked(seltz)[2:] == ["About Quillfeather"] and all(texts(table, "CEO"))
    assert not table.rows.filter(is_failed=True).exists()


def test_a_new_row_shares_an_answer_that_the_table_has(start, page, settle, seltz):
    table = start("Name,Group\nA,Quillfeather", query="{Name} in {Group}", schema="")
    settle()
    add_question(page, table, "Who runs {Group}?", "ceo")
    settle()
    add_rows(page, table, "Name,Group\nB,quillfeather")
    settle()
    assert asked(seltz)[2:] == ["B in quillfeather"]
    assert texts(table, "CEO") == ["Odile Fenwhistle"] * 2


@pytest.mark.parametrize("worker_was_away", [True, False])
def test_after_a_rollback_of_the_disk_no_row_is_paid_for_again(
    table, page, tick, settle, seltz, clock, worker_was_away
):
    add_question(page, table, "Where is {Company}?", "city")
    clock.shift(3600 if worker_was_away else 1)
    sent = seltz.start_elsewhere(
        "Where is Lumenmoss?", json.loads(table.questions.last().output_schema)
    )
    if not worker_was_away:  # The import comes first.
        ImportState.change(due_at=EPOCH)
        leases.run("import")
    settle(), settle()
    assert asked(seltz).count("Where is Lumenmoss?") == 1 and len(seltz.started) == 6
    assert cells(table, "City")[1].answer.run.seltz_id == sent
