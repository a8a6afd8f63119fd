import re

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import choose, expect_status, sign_in, start_run
from tests.support.processes import PASSWORD, Serve


def test_from_the_setup_link_to_a_shared_result(open_tab, tmp_path, request):
    server = Serve(tmp_path)
    request.addfinalizer(server.stop)
    tab = open_tab(server.url, permissions=["clipboard-read", "clipboard-write"])
    tab.goto(re.search(r"http\S+/setup/\S+", server.log)[0])
    tab.get_by_label("Username").fill("first")
    for box in tab.locator("[type=password]").all():
        box.fill(PASSWORD)
    tab.get_by_role("button", name="Create admin").click()
    expect(tab.locator(".sandbox")).to_contain_text("SELTZ_API_KEY")

    tab.get_by_role("link", name="Data with a source").click()
    tab.get_by_role("radio", name="Low $").check()
    tab.get_by_role("button", name="Start run").dblclick()
    expect_status(tab, "running")
    expect_status(tab, "completed")
    expect(tab.locator("[data-step]")).to_have_count(4)
    expect(tab.locator('[data-field="companies.0.ceo"]')).to_have_attribute(
        "data-grounding", "cited"
    )
    expect(tab.locator('[data-field="companies.2.revenue"]')).to_have_attribute(
        "data-grounding", "missing"
    )

    tab.locator('[data-report] a[href="#source-1"]').first.click()
    with tab.expect_popup() as popup:
        tab.locator("#source-1 a.address").click()
    expect(popup.value.locator("main")).to_contain_text("Odile Fenwhistle")
    popup.value.close()

    choose(tab, "Share", "Copy link")
    link = tab.evaluate("navigator.clipboard.readText()")
    tab.goto("/admin/runs/user/add/")
    tab.get_by_label("Username").fill("reader")
    tab.get_by_label("Role").select_option("viewer")
    for box in tab.locator("[type=password]").all():
        box.fill(PASSWORD)
    tab.get_by_role("button", name="Save", exact=True).click()
    theirs = open_tab(server.url)
    theirs.goto(link)
    expect(sign_in(theirs, "reader").locator("[data-report]")).to_contain_text("Port Marlowe")

    tab.goto("/runs/")
    expect(tab.locator("[data-run]")).to_have_count(1)
    tab.get_by_role("searchbox").fill("seaweed")
    tab.keyboard.press("Enter")
    expect(tab).to_have_url(f"{server.url}/runs/?q=seaweed")
    tab.locator("[data-run] a").click()
    choose(tab, "More", "Run again…")
    expect(tab.get_by_label("Question", exact=True)).to_have_value(re.compile("^Compare Quill"))


@pytest.mark.full
def test_cancel_from_the_run_page_and_from_the_list(tab):
    start_run(tab, "Slow one [sandbox: 600s]")
    expect_status(tab, "running")
    tab.get_by_role("button", name="Cancel run").click()
    expect_status(tab, "cancelling")
    expect_status(tab, "cancelled")

    start_run(tab, "Slow two [sandbox: 600s]")
    tab.goto("/runs/")
    row = tab.locator("[data-run]", has_text="Slow two")
    tab.on("dialog", lambda box: box.accept() if "Slow two" in box.message else box.dismiss())
    row.get_by_role("button", name="Cancel").click()
    expect_status(row, "cancelled")
    expect(row.get_by_role("link")).to_be_focused()


@pytest.mark.full
def test_a_refresh_keeps_scroll_focus_selection_and_what_is_open(tab):
    other = tab.context.new_page()
    for number in range(6):
        start_run(other, f"Steady {number}")
    tab.set_viewport_size({"width": 1000, "height": 240})
    tab.goto("/runs/")
    tab.mouse.move(0, 0)
    link = tab.get_by_role("link", name="Steady 1")
    link.focus()
    tab.locator(".menu").evaluate("menu => menu.open = true")
    link.evaluate("node => { node.scrollIntoView(); getSelection().selectAllChildren(node) }")
    top = link.bounding_box()["y"]
    start_run(other, "An arrival")
    expect_status(tab.locator("[data-run]", has_text="An arrival"), "completed")
    expect(link).to_be_focused()
    assert tab.evaluate("String(getSelection())") == "Steady 1"
    assert abs(link.bounding_box()["y"] - top) < 2
    expect(tab.locator(".menu")).to_have_attribute("open", "")


@pytest.mark.full
def test_a_hidden_tab_rests_and_an_expired_login_leaves_the_page(tab):
    tab.goto("/runs/?status=failed")
    hide = "Object.defineProperty(document, 'hidden', {value: %s, configurable: true})"
    tab.evaluate(hide % "true")
    requests = []
    tab.on("request", lambda request: request.resource_type == "xhr" and requests.append(request))
    tab.wait_for_timeout(2500)
    assert requests == []
    tab.context.clear_cookies()
    tab.evaluate(hide % "false")
    expect(tab.get_by_role("heading", name="Sign in")).to_be_visible()
    assert sign_in(tab).url.endswith("/runs/?status=failed")


@pytest.mark.full
def test_an_expired_login_keeps_a_half_written_question(tab):
    tab.goto("/runs/new/")
    tab.get_by_label("Question", exact=True).fill("Half written [sandbox: 0s]")
    tab.context.clear_cookies()
    expect(tab.locator("#signed-out")).to_be_visible()
    sign_in(tab.context.new_page())
    expect(tab.locator("#signed-out")).to_be_hidden()
    tab.get_by_role("button", name="Start run").click()
    expect_status(tab, "completed")


@pytest.mark.full
def test_submitting_and_reading_without_javascript(site, open_tab):
    tab = sign_in(open_tab(site.url, java_script_enabled=False))
    start_run(tab, "Brambleworth [sandbox: 0s]")
    for _ in range(40):
        if tab.locator("[data-report]").count():
            break
        tab.wait_for_timeout(500)
        tab.reload()
    expect(tab.locator("[data-report]")).to_contain_text("tidal turbines")


@pytest.mark.full
def test_an_ended_run_shows_in_the_tabs_title(tab):
    start_run(tab, "Tell me when done [sandbox: 2s]")
    tab.goto("/notifications/")
    expect(tab).to_have_title(re.compile(r"^\(\d+\) Notifications"))
    tab.locator("#bell").click()
    expect(tab).to_have_title(re.compile("^Notifications"))
