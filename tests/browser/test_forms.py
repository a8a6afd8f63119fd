"""Double clicks, Back, a slow network and an expired sign-in."""

import json
import re
import secrets

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import choose, sign_in, slow_down, start_run, unfold

pytestmark = pytest.mark.full


def press(tab, name, times=1):
    tab.get_by_role("button", name=name, exact=True).click(click_count=times)


def type_fields(tab, *names):
    unfold(tab).get_by_label("Name", exact=True).fill(names[0])
    for name in names[1:]:
        press(tab, "Add field")
        tab.keyboard.type(name, delay=60)


def expect_fields(tab, *names):
    boxes = tab.get_by_label("Name", exact=True)
    expect(tab.locator(".preview dt")).to_have_count(len(names))
    assert [box.input_value() for box in boxes.all()] == list(names)
    assert list(json.loads(tab.locator("#output_schema").input_value())["properties"]) == list(
        names
    )


@pytest.mark.parametrize("has_scripts", [True, False])
def test_start_back_start_pays_once(site, open_tab, has_scripts):
    tab, word = sign_in(open_tab(site.url, java_script_enabled=has_scripts)), secrets.token_hex(6)
    tab.goto("/runs/new/")
    tab.get_by_label("Question", exact=True).fill(f"{word} [sandbox: 0s]")
    unfold(tab).get_by_label("Name", exact=True).fill("ceo")
    press(tab, "Start run")
    tab.wait_for_url(re.compile(r"/runs/\d+/"))
    first = tab.url
    if has_scripts:  # Without its cached copy, the browser asks for the form again.
        tab.context.new_cdp_session(tab).send("Network.clearBrowserCache")
    tab.go_back()
    press(tab, "Start run")
    expect(tab.locator(".banner.info")).to_contain_text("only once")
    assert tab.url == first
    assert start_run(tab, f"{word} [sandbox: 0s]") != first


def test_double_clicks_and_back_make_one_of_each(tab):
    share = start_run(tab, "Lumenmoss [sandbox: 0s]") + "share/"
    choose(tab, "Share", "Public link…")
    slow_down(tab, 300)
    press(tab, "Make a public link", 2)
    expect(tab.locator(".public-link")).to_have_count(1)
    tab.goto(share)
    expect(tab.locator(".public-link")).to_have_count(1)

    tab.goto("/accounts/")
    tab.get_by_label("Name", exact=True).fill("Pressed twice")
    press(tab, "Make a token", 2)
    secret = tab.locator("#secret").inner_text()
    tab.reload()
    expect(tab.get_by_text("Pressed twice (…")).to_have_text(re.compile(secret[-4:]))

    tab.goto("/questions/new/")
    tab.get_by_label("Name for the team").fill("Saved twice")
    tab.get_by_label("Question", exact=True).fill("Who runs {Company}?")
    press(tab, "Save")
    tab.wait_for_url(re.compile(r"/questions/\d+/"))
    tab.go_back()
    press(tab, "Save")
    tab.get_by_role("link", name="← Saved questions").click()
    expect(tab.get_by_role("link", name="Saved twice")).to_have_count(1)


def test_fields_survive_latency_a_double_click_a_broken_file_and_back(tab):
    tab.goto("/runs/new/")
    slow_down(tab, 400)
    type_fields(tab, "ceo", "city", "revenue", "founded")
    tab.get_by_label("Remove field 2").dblclick()
    expect_fields(tab, "ceo", "revenue", "founded")
    broken = {"name": "schema.json", "mimeType": "application/json", "buffer": b'{"type": '}
    tab.locator("#schema-file").set_input_files(broken)
    expect(tab.locator(".bubble")).to_contain_text("The file was not used. Line 1")
    expect_fields(tab, "ceo", "revenue", "founded")
    press(tab, "Add field")
    tab.keyboard.type("unsynced")
    tab.goto("/usage/")
    tab.go_back()
    expect_fields(tab, "ceo", "revenue", "founded", "unsynced")


def test_a_form_sent_just_after_the_sign_in_expired_comes_back_whole(tab):
    tab.goto("/runs/new/")
    tab.route("**/header/", lambda route: route.fulfill(status=204))  # It has not noticed yet.
    tab.get_by_label("Question", exact=True).fill("Typed at length")
    type_fields(tab, "ceo", "city")
    tab.get_by_label("High").check()
    tab.context.clear_cookies()
    press(tab, "Start run")
    tab.wait_for_url(re.compile("/login/"))
    sign_in(tab)
    expect(tab.get_by_label("Question", exact=True)).to_have_value("Typed at length")
    expect(tab.get_by_label("High")).to_be_checked()
    expect_fields(tab, "ceo", "city")


def test_a_failed_press_says_so_where_it_was_pressed(tab):
    start_run(tab, "Hard to cancel [sandbox: 600s]")
    tab.route("**/cancel/", lambda route: route.abort())
    press(tab, "Cancel run")
    expect(tab.locator(".bubble")).to_contain_text("did not answer")
    tab.goto("/questions/new/")
    tab.get_by_label("Name for the team").fill("Kept")
    tab.get_by_label("Question", exact=True).fill("Kept too")
    unfold(tab).context.set_offline(True)
    press(tab, "Add field")
    expect(tab.locator(".bubble")).to_contain_text("could not be checked")
    expect(tab.locator("#offline")).to_be_visible()
    press(tab, "Save")
    expect(tab.locator(".bubble")).to_contain_text("nothing was sent")


def test_the_list_holds_still_under_the_pointer(tab, their_tab):
    start_run(tab, "Pointed at [sandbox: 600s]")
    tab.goto("/runs/")
    row = tab.locator("[data-run]", has_text="Pointed at")
    row.get_by_role("button", name="Cancel").hover()
    before = row.bounding_box()
    start_run(their_tab, "Arrives meanwhile [sandbox: 0s]")
    their_tab.locator("[data-report]").wait_for()
    tab.wait_for_timeout(1500)
    assert row.bounding_box() == before
    tab.mouse.move(0, 0)
    expect(tab.locator("[data-run]").first).to_contain_text("Arrives meanwhile")


def test_a_hidden_field_does_not_block_a_schedule(tab):
    tab.goto(start_run(tab, "Scheduled once [sandbox: 0s]") + "repeat/")
    tab.get_by_label("Monthly").check()
    tab.get_by_label("On day").fill("45")
    tab.get_by_label("Daily").check()
    press(tab, "Start the schedule", 2)
    expect(tab.locator(".facts")).to_contain_text("Every day")


def test_sources_are_checked_unasked_and_a_schedule_follows_the_amount(tab):
    tab.goto("/runs/new/")
    tab.get_by_label("Question", exact=True).fill("Quillfeather, checked [sandbox: 0s]")
    expect(tab.locator("#output_schema")).to_be_hidden()
    tab.get_by_label("Check sources when it finishes").check()
    tab.get_by_label("for at most").fill("0.30")
    tab.keyboard.press("Enter")  # It must not spend, though the first button is folded away.
    unfold(tab).get_by_label("Name", exact=True).fill("ceo")
    press(tab, "Start run")
    expect(tab.locator("[data-field=ceo][data-evidence]").first).to_be_visible()
    tab.goto(f"{tab.url}repeat/")
    daily = tab.locator("label", has_text="Daily")
    expect(daily).to_contain_text("$24.33 a month")
    tab.get_by_label("for at most").fill("0.50")
    expect(daily).to_contain_text("$30.42 a month")
    tab.get_by_label("Check sources when it finishes").uncheck()
    expect(daily).to_contain_text("$15.21 a month")


def test_a_draft_keeps_a_project_that_is_no_longer_offered(site, open_tab, admin_cookies, tab):
    other = open_tab(site.url)
    other.context.add_cookies(admin_cookies)
    projects = {}
    for name in ("Closing first", "Closing last"):
        other.goto("/projects/new/")
        other.locator("[name=name]").fill(name)
        other.locator("[name=name]").press("Enter")
        other.wait_for_url(re.compile(r"/projects/\d+/"))
        projects[name] = other.url
    for name, address in projects.items():  # After the last, the form may offer no choice at all.
        tab.goto("/runs/")
        tab.goto("/runs/new/")
        tab.locator("#project").select_option(label=name)
        tab.get_by_label("Question", exact=True).fill("For one client only")
        other.goto(f"{address}edit/")
        other.get_by_role("button", name="Archive the project").click()
        other.wait_for_url(address)
        tab.reload()
        expect(tab.get_by_label("Question", exact=True)).to_have_value("For one client only")
        tab.get_by_role("button", name="Start run").click()
        expect(tab.get_by_text(f"“{name}” is archived")).to_be_visible(timeout=5000)
