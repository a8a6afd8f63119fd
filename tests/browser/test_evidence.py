import csv

from playwright.sync_api import expect

from tests.browser.conftest import start_run

SCHEMA = '{"properties": {"companies": {"items": {"properties": {"revenue": {}, "listed": {}}}}}}'


def test_from_a_run_to_a_passage_to_an_exported_correction(tab):
    start_run(tab, "Quillfeather and Pebblewick [sandbox: 0s]", SCHEMA)
    tab.get_by_role("button", name="Check sources for $").click()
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

    step_to("2400000000 › Listed")
    tab.keyboard.press("c")
    expect(tab.locator("#checked")).to_contain_text("Only the 1 that needs review")
    step_to("142000000 › Listed")
    tab.keyboard.press("w")
    tab.keyboard.type("yes\n")
    expect(tab.locator("#checked")).to_contain_text("Nothing needs review")
    corrected = tab.locator("[data-grounding=corrected] .text")
    expect(corrected).to_have_text("Yes")
    expect(corrected).to_be_focused()
    expect(revenue.locator(".text span")).to_have_text(["2", "400", "000", "000"])

    def exported(name):
        tab.locator("#share").evaluate("menu => menu.open = true")
        with tab.expect_download() as download:
            tab.get_by_role("link", name=name, exact=True).click()
        return list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))

    assert exported("CSV")[1]["listed"] == "Yes"
    first, second = exported("CSV with review trail")
    assert first["listed (review)"].startswith("Confirmed by admin")
    assert (second["listed"], second["listed (correction)"]) == ("No", "yes")
