"""Reviews on a slow or failing network, with a colleague at the same value."""

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import choose, expect_status, slow_down, start_run

pytestmark = pytest.mark.full
SCHEMA = '{"properties": {"auditor": {}, "ceo": {}, "employees": {"type": "integer"}}}'
NOTE = "internal, do not tell the client"


@pytest.fixture
def run(tab):
    """Never checked. Its first value was not found, and so has no citation."""
    url = start_run(tab, "Quillfeather [sandbox: 0s]", SCHEMA)
    expect_status(tab, "completed")
    return url


def text_of(tab, field):
    return tab.locator(f'[data-field="{field}"] .text')


def correct(tab, field, correction, note=""):
    text_of(tab, field).click()
    tab.get_by_label("Correction", exact=True).fill(correction)
    tab.get_by_label("Note", exact=True).fill(note)
    tab.get_by_role("button", name="Save correction").click()


def test_fast_keys_on_a_slow_network(tab, run):
    slow_down(tab, 250)
    tab.keyboard.type("jwPricewaterhouse\njcjcw999\n")
    expect(text_of(tab, "auditor")).to_have_text("Pricewaterhouse")
    expect(text_of(tab, "employees")).to_have_text("999")
    text_of(tab, "auditor").click()
    tab.keyboard.type("Vince")
    tab.wait_for_timeout(1000)
    expect(tab.locator("[data-review=confirmed] .text")).to_have_text("Odile Fenwhistle")
    expect(tab.locator("#checked")).to_contain_text("3 of 3 reviewed")


def test_two_people_at_one_value(tab, their_tab, run):
    their_tab.goto(run)
    text_of(their_tab, "ceo").click()
    their_tab.get_by_label("Correction", exact=True).fill("Half typed")
    correct(tab, "ceo", "Wren Newcomer")
    expect(their_tab.locator("#evidence")).to_contain_text("Corrected to Wren Newcomer")
    their_tab.get_by_role("button", name="Save correction").click()
    expect(their_tab.locator("#review .errors")).to_contain_text("Nothing was done")
    expect(their_tab.get_by_label("Correction", exact=True)).to_have_value("Half typed")

    their_tab.get_by_label("Correction", exact=True).fill("")
    their_tab.get_by_role("button", name="Confirm", exact=True).dblclick()
    expect(tab.locator("#evidence .review").first).to_contain_text("Confirmed Wren Newcomer")
    expect(tab.locator("#evidence .review")).to_have_count(2)
    their_tab.get_by_role("button", name="Back to what Seltz said").click()
    expect(text_of(tab, "ceo")).to_have_text("Odile Fenwhistle")
    tab.goto("/notifications/")
    expect(tab.locator("main")).to_contain_text("colleague went back to Seltz’s")


def test_a_save_that_fails_says_so_and_keeps_the_text(tab, run):
    tab.context.set_offline(True)
    correct(tab, "employees", "8,200", NOTE)
    expect(tab.locator("#review .errors")).to_contain_text("Not saved")
    text_of(tab, "ceo").click()
    expect(tab.get_by_label("Note", exact=True)).to_have_value("")
    tab.context.set_offline(False)
    tab.reload()
    text_of(tab, "employees").click()
    tab.get_by_role("button", name="Save correction").click()
    expect(text_of(tab, "employees")).to_have_text("8200")
    expect(tab.locator("#evidence")).to_contain_text(NOTE)


def test_print_gives_current_values_and_nothing_of_the_team(tab, run):
    choose(tab, "More", "Rename…")
    tab.get_by_label("Title").fill("Briefing")
    tab.keyboard.press("Enter")
    correct(tab, "ceo", "Wren Newcomer", NOTE)
    expect(text_of(tab, "ceo")).to_have_text("Wren Newcomer")
    tab.locator("#raw").evaluate("details => details.open = true")
    tab.emulate_media(media="print")
    data, whole = (tab.locator(part).inner_text() for part in ("#data", "main"))
    assert "Wren Newcomer" in data and "Odile" not in data and "go by the data" in whole
    assert not any(private in whole for private in (NOTE, "admin", "sandbox: 0s", "$0.50"))
