import pytest
from playwright.sync_api import expect

from tests.browser.conftest import choose, expect_status, start_run
from tests.browser.test_every_page import faults_of


@pytest.mark.full
def test_a_request_and_its_reply_reach_open_pages(tab, their_tab):
    run = start_run(tab, "Lumenmoss [sandbox: 0s]")
    expect_status(tab, "completed")
    their_tab.goto(run)
    choose(tab, "Share", "Ask for a review…")
    tab.get_by_label("Colleague").select_option(label="colleague")
    tab.get_by_role("button", name="Send the request").click()
    their_tab.get_by_label("Reply to admin").fill("All fine")
    tab.get_by_role("button", name="Check sources").click()
    their_tab.locator("[data-evidence]").first.wait_for()  # A refresh keeps what is typed.
    action = their_tab.locator(".review-request form").get_attribute("action")
    assert faults_of(their_tab) == []
    their_tab.get_by_role("button", name="Mark as done").click()
    expect(tab.locator(".review-request[data-state=done]")).to_contain_text("All fine")
    their_tab.goto(action)
    assert faults_of(their_tab) == []
