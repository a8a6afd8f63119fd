import csv

from playwright.sync_api import expect

from tests.browser.conftest import start_run

SCHEMA = '{"properties": {"companies": {"items": {"properties": {"revenue": {}, "listed": {}}}}}}'


def test_from_a_run_to_a_passage_to_an_exported_correction(tab):
    start_run(tab, "Quillfeather and Pebblewick [sandbox: 0s]", SCHEMA)
    tab.get_by_role("button", name="Check sources for $0.02").click()
    revenue = tab.locator('[data-field="companies.0.revenue"]')
    expect(revenue).to_have_attribute("data-evidence", "found")
    revenue.locator(".text").click()
    expect(tab.locator("#inspector mark")).to_have_text("$2.4 billion")
    with tab.expect_popup() as popup:
        tab.locator("#inspector").get_by_role("link", name="Stored copy").click()
    expect(popup.value.locator(".report")).to_contain_text("reported revenue of $2.4 billion")
    popup.value.close()

    def step_to(field):
        tab.keyboard.press("j")
        expect(tab.locator("#inspector header")).to_contain_text(field)
        expect(tab.locator("#inspector form")).to_be_visible()

    step_to("companies.0.listed")
    tab.keyboard.press("c")
    expect(tab.locator("#checked")).to_contain_text("Only the 1 that needs review")
    step_to("companies.1.listed")
    tab.keyboard.press("w")
    tab.keyboard.type("Listed since June\n")
    expect(tab.locator("#checked")).to_contain_text("Nothing needs review")
    expect(tab.locator(".correction")).to_have_text("Listed since June")

    expect(tab.locator(".value[data-review=wrong] .text")).to_be_focused()
    expect(revenue.locator(".text span")).to_have_text(["2", "400", "000", "000"])

    tab.get_by_text("Export").click()
    with tab.expect_download() as download:
        tab.get_by_role("link", name="CSV").click()
    first, second = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert first["listed (review)"].startswith("Marked confirmed by admin")
    assert (second["listed"], second["listed (correction)"]) == ("false", "Listed since June")
