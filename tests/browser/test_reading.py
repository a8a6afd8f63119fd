import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import choose, expect_status, sign_in, start_run, unfold
from tests.schemas.test_check import PYDANTIC

pytestmark = pytest.mark.full


@pytest.fixture
def result(tab):
    tab.goto("/runs/new/?example=2")
    tab.get_by_label("Question", exact=True).fill(
        "Quillfeather, Lumenmoss, Pebblewick [sandbox: 0s]"
    )
    tab.get_by_role("button", name="Start run").click()
    expect_status(tab, "completed")
    return tab


def schema_in(tab):
    return tab.locator("[name=output_schema]")


def test_building_a_schema_from_fields(tab):
    tab.goto("/runs/new/")
    tab.get_by_label("Question", exact=True).fill("Quillfeather and Brambleworth [sandbox: 0s]")
    unfold(tab).get_by_label("A list of records").check()
    tab.get_by_label("Name", exact=True).fill("name")
    tab.get_by_role("button", name="Add field").click()
    expect(tab.get_by_label("Name", exact=True).nth(1)).to_be_focused()
    tab.keyboard.type("employees\n")
    tab.get_by_label("Type").nth(1).select_option("integer")
    expect(tab.locator(".preview td")).to_have_text(["Text", "123"] * 2)
    expect(schema_in(tab)).to_have_value(re.compile('"integer"'))
    tab.get_by_label("Description").first.fill("Typed just before sending")
    tab.get_by_role("button", name="Start run").click()
    expect(tab.locator('[data-field="results.1.employees"] .text')).to_have_text("1850")
    expect(tab.locator("#request pre")).to_contain_text("Typed just before sending")


def test_a_pasted_schema_is_checked_repaired_and_loses_nothing(tab):
    tab.goto("/runs/new/")
    text = json.dumps({"name": "deals", "strict": True, "schema": PYDANTIC})
    file = {
        "name": "schema.json",
        "mimeType": "application/json",
        "buffer": text.encode("utf-8-sig"),
    }
    unfold(tab).locator("#schema-file").set_input_files(file)
    expect(tab.locator("#feedback")).to_contain_text("At $defs.Deal")
    tab.get_by_role("button", name="Repair all").click()
    expect(tab.locator("#feedback .bad")).to_have_count(0)
    tab.get_by_label("Name", exact=True).first.fill("bought")
    expect(schema_in(tab)).to_have_value(re.compile('"bought"'))
    sent = json.loads(schema_in(tab).input_value())["json_schema"]
    deal = sent["schema"]["$defs"]["Deal"]
    assert sent["strict"] and deal["additionalProperties"] is False
    assert deal["properties"]["bought"]["minLength"] == 2


def test_going_back_keeps_the_fields(tab):
    tab.goto("/runs/new/")
    unfold(tab).get_by_label("Name", exact=True).fill("ceo")
    expect(tab.locator(".preview")).to_be_visible()
    tab.get_by_role("button", name="Add field").click()
    tab.get_by_label("Name", exact=True).nth(1).fill("city")
    expect(tab.locator(".preview")).to_contain_text("City")
    tab.goto("/usage/")
    tab.go_back()
    expect(tab.get_by_label("Name", exact=True).nth(1)).to_have_value("city")


def test_the_builder_works_without_javascript(site, open_tab):
    tab = sign_in(open_tab(site.url, java_script_enabled=False))
    tab.goto("/runs/new/")
    unfold(tab).get_by_label("Name", exact=True).fill("ceo")
    tab.get_by_role("button", name="Add field").click()
    tab.get_by_label("Name", exact=True).nth(1).fill("city")
    schema_in(tab).fill('{"type": "json_object"}')
    tab.get_by_label("Question", exact=True).fill("Lumenmoss")
    tab.get_by_role("button", name="Start run").click()
    tab.get_by_role("button", name="Keep the fields").click()
    tab.get_by_role("button", name="Start run").click()
    expect(tab.locator("#request pre")).to_contain_text('"required": ["ceo", "city"]')


def test_following_a_footnote_and_back(result):
    footnote = result.locator("#cite-2-2")
    footnote.focus()
    expect(result.get_by_role("tooltip")).to_contain_text("quillfeather-robotics-annual-results")
    footnote.press("Enter")
    expect(result.locator("#source-2")).to_be_in_viewport()
    result.get_by_role("link", name="Back to citation 2 of source 2").click()
    expect(result).to_have_url(re.compile("#cite-2-2$"))
    expect(footnote).to_be_in_viewport()


def test_values_and_sources_light_each_other_up(result):
    value = result.locator('[data-field="companies.0.employees"]')
    value.locator(".text").click()
    expect(result.locator(".sources [data-lit]")).to_have_id("source-2")
    expect(result.locator("#inspector a")).to_have_attribute(
        "href", re.compile(":~:.*text=4%2C200")
    )
    result.reload()
    expect(value).to_have_attribute("data-lit", "")

    result.locator("#source-2 .number").click()
    expect(result.locator(".value[data-lit] .text")).to_have_text(["4200", "2400000000"])
    sentence = "At the end of the year Quillfeather Robotics employed 4,200 people\u202f2."
    assert sentence in result.locator(".claim[data-lit]").all_text_contents()


def test_sorting_and_the_filter_for_weak_values(result):
    names = result.locator("#values tbody tr:visible td:first-child .text")
    expect(result.locator("#summary")).to_contain_text("10 of 12 cited")
    result.get_by_role("button", name="employees").click()
    expect(names).to_contain_text(["Lumenmoss", "Quillfeather", "Pebblewick"])
    result.get_by_label("Only uncited or not found").check()
    expect(names).to_contain_text(["Lumenmoss", "Pebblewick"])
    expect(names).to_have_count(2)


def test_a_public_link_before_and_after_revoking(result, site, open_tab):
    choose(result, "Share", "Public link…")
    result.get_by_role("button", name="Make a public link").click()
    stranger = open_tab(site.url)
    stranger.goto(result.locator(".public-link").inner_text())
    expect(stranger.locator("[data-report]")).to_contain_text("Port Marlowe")
    with stranger.expect_popup() as popup:
        stranger.locator("#source-1 .address").click()
    assert popup.value.evaluate("document.referrer") == ""
    result.get_by_role("button", name="Revoke").click()
    expect(result.locator(".entries")).to_contain_text("revoked")
    stranger.reload()
    expect(stranger.get_by_role("heading")).to_have_text("This link does not open")


def test_on_a_phone_a_checked_report_and_the_list_start_in_the_top_half(tab):
    tab.set_viewport_size({"width": 375, "height": 800})
    start_run(tab, "Give an overview of the energy storage market [sandbox: 0s]")
    tab.get_by_role("button", name="Check sources").click()
    tab.locator("[data-checked]").wait_for(timeout=60_000)
    assert tab.locator("#report").bounding_box()["y"] < 400
    tab.goto("/runs/")
    assert tab.locator("#rows").bounding_box()["y"] < 267
    tab.get_by_text("Filters").click()
    tab.get_by_label("Status").select_option("completed")
    tab.get_by_role("button", name="Filter").click()
    tab.wait_for_url("**/runs/?status=completed")
    expect(tab.get_by_label("Status")).to_be_visible()
