import pytest
from playwright.sync_api import expect

from tests.browser.conftest import expect_status, start_run

pytestmark = pytest.mark.full


def test_a_slash_leads_to_search_from_any_page(tab):
    start_run(tab, "Pebblewick and/or its rivals [sandbox: 0s]")
    expect_status(tab, "completed")
    tab.keyboard.press("/")
    expect(box := tab.get_by_role("searchbox")).to_be_focused()
    tab.keyboard.type("and/or seawe\n")
    expect(tab.locator("[data-run] mark").first).to_be_visible()
    expect(box).to_have_value("and/or seawe")
    expect(box).not_to_be_focused()
    tab.wait_for_load_state()
    tab.keyboard.press("/")
    tab.keyboard.type("replaced")
    expect(box).to_have_value("replaced")
