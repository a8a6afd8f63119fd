"""What a refresh asks, and what it leaves standing."""

import re

import pytest

from runs.models import Run
from tests.support.forms import hidden
from tests.tables.conftest import asked, cells, fields, pay, texts


@pytest.fixture
def refresh(table, page, tick, settle, seltz):
    """Refreshes the first row, for which Seltz then says what is given."""

    def refresh(ceo=..., **edit):
        pay(page, f"{table.get_absolute_url()}refresh/?row={table.rows.first().pk}")
        tick(times=2)
        if ceo is not ...:
            edit["output"] = {"text": "A report", "structured": {"ceo": ceo}, "sources": []}
        seltz.edit(seltz.started[-1], **edit)
        settle()
        return cells(table, "CEO")[0]

    return refresh


def panel(table):
    cell = cells(table, "CEO")[0]
    return f"{table.get_absolute_url()}cells/{cell.row_id}/2/?answer={cell.answer_id}&key=ceo"


def test_an_earlier_value_stays_in_the_history_with_its_source(table, refresh, page):
    cell = refresh("Wren Newcomer")
    assert (cell.text, cell.previous) == ("Wren Newcomer", "Odile Fenwhistle")
    history = page.get(panel(table)).text.partition("History")[2]
    assert "Odile Fenwhistle" in history and "quillfeather-robotics" in history
    assert page.get(f"{table.get_absolute_url()}?show=changed").text.count('<tr id="row-') == 1


@pytest.mark.parametrize(
    "reply", [{"ceo": None}, {"ceo": "Not found"}, {"status": "failed", "stop_reason": "timeout"}]
)
def test_a_failure_or_not_found_erases_nothing(refresh, reply):
    cell = refresh(**reply)
    assert cell.text == "Odile Fenwhistle" and "changed" not in cell.states


@pytest.mark.parametrize(
    ("review", "then", "shown", "verdict", "asks"),
    [
        ({"verdict": "confirmed"}, "odile fenwhistle", "odile fenwhistle", "confirmed", False),
        ({"verdict": "confirmed"}, "Wren", "Wren", "", True),
        ({"verdict": "wrong", "correction": "Jo"}, "Odile Fenwhistle", "Jo", "wrong", False),
        ({"verdict": "wrong", "correction": "Jo"}, "Wren", "Jo", "wrong", True),
        ({"verdict": "wrong", "correction": "Jo"}, "Jo", "Jo", "confirmed", False),
    ],
)
def test_what_becomes_of_a_review(table, refresh, page, review, then, shown, verdict, asks):
    page.post(panel(table), review)
    for _ in range(2):  # Saying it again settles nothing.
        cell = refresh(then)
        assert (cell.text, cell.values[0]["review"]) == (shown, verdict)
        assert cell.values[0]["is_open"] == cell.row.needs_review == asks


def test_a_refresh_is_checked_against_fresh_pages(table, refresh, page, settle, seltz):
    def check():
        url = f"{table.get_absolute_url()}check/"
        page.post(url, hidden(page.get(url)))
        settle()
        return cells(table, "CEO")[0].values[0]["evidence"], seltz.calls.count("fetch")

    first, fetches = check()
    refresh()
    assert check() == (first, fetches + 1) and first == "found"


def test_an_edited_input_makes_its_answers_stale_until_they_are_asked(table, page, settle, seltz):
    url, row = table.get_absolute_url(), table.rows.first()
    page.post(f"{url}cells/{row.pk}/1/edit/", {"text": "Pebblewick"})
    assert [cell.states for cell in cells(table, "CEO")] == ["stale", "", ""]
    pay(page, f"{url}refresh/?cells=missing")
    settle()
    assert asked(seltz)[3:] == ["About Pebblewick"] and not table.rows.filter(is_stale=True)


def test_only_the_chosen_cells_are_asked(table, page, tick, settle, seltz):
    url = table.get_absolute_url()
    tick(5 * 86400)
    pay(page, f"{url}questions/new/", query="Mood of {Company}", output_schema=fields("zzz"))
    settle()

    def would_ask(query):
        asked = page.get(f"{url}refresh/?{query}").text.partition("To be asked: ")[2]
        return re.findall(r"<td>(About|Mood of) (\w)", asked)

    assert would_ask("cells=older&days=4") == [("About", name) for name in "QLZ"]
    assert would_ask("cells=older&days=6") == would_ask("cells=missing") == []
    assert would_ask("column=3&c1=lumen") == [("Mood of", "L")]
    assert "whole number of days" in page.get(f"{url}refresh/?cells=older&days=x").text


def test_a_choice_changed_after_the_preview_is_previewed_again(table, page, settle):
    url = f"{table.get_absolute_url()}refresh/"
    reply = page.post(url, hidden(page.get(url)) | {"cells": "empty", "start": "all"})
    settle()
    assert "Nothing was done or spent" in reply.text and Run.objects.count() == 3


def test_what_is_under_way_is_not_asked_again(table, page, tick, settle, seltz):
    before = texts(table, "CEO")
    for _ in range(3):
        pay(page, f"{table.get_absolute_url()}refresh/")
        tick()
    settle()
    assert len(seltz.started) == 6 and texts(table, "CEO") == before


@pytest.mark.parametrize(
    ("said", "drawn", "is_empty"), [([], "None", False), (None, "Not found", True)]
)
def test_an_empty_list_is_an_answer(start, tick, settle, seltz, said, drawn, is_empty):
    table = start("Company\nLumenmoss")
    tick(times=2)
    seltz.edit(seltz.started[0], output={"text": "A", "structured": {"ceo": "B", "deals": said}})
    settle()
    (cell,) = cells(table, "Deals › Target")
    assert (cell.values[0]["text"], cell.is_empty) == (drawn, is_empty)


def test_a_refresh_that_a_colleague_has_made_is_not_bought_again(table, page, settle, seltz):
    url = f"{table.get_absolute_url()}refresh/"
    older_tab = hidden(page.get(url)) | {"start": "all"}
    pay(page, url)
    settle()
    assert "the table has changed" in page.post(url, older_tab).text
    settle()
    assert len(seltz.started) == 6


def test_a_value_does_not_pass_to_the_thing_that_took_its_row(table, refresh, page):
    row = table.rows.first()
    page.post(f"{table.get_absolute_url()}cells/{row.pk}/1/edit/", {"text": "Nobody Knows"})
    assert refresh(None).text == "" and "Odile Fenwhistle" in page.get(panel(table)).text


def test_nothing_is_asked_with_a_stale_value(table, page, settle, seltz):
    url, row = table.get_absolute_url(), table.rows.first()
    pay(page, f"{url}questions/new/", query="Who is {CEO}?", output_schema=fields("city"))
    settle()
    page.post(f"{url}cells/{row.pk}/1/edit/", {"text": "Other [sandbox: 400]"})
    pay(page, f"{url}refresh/?row={row.pk}")
    settle()
    assert len(seltz.started) == 6 and "1 failed, 1 skipped." in page.get(url).text


def test_a_review_of_a_replaced_answer_is_not_lost(table, refresh, page, settle):
    old_panel, old_run = panel(table), cells(table, "CEO")[0].answer.run
    refresh(), refresh()
    correction = {"verdict": "wrong", "correction": "Jo"}
    refused = page.post(old_panel, correction, headers={"HX-Request": "true"})
    assert refused.status_code == 409 and "just been refreshed" in refused.text
    page.post(f"/runs/{old_run.id}/value/?key=ceo", correction)
    settle()
    assert texts(table, "CEO")[0] == "Jo"
    assert page.get(panel(table)).text.partition("History")[2].count("Odile Fenwhistle") == 3
