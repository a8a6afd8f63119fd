import csv
import re

from playwright.sync_api import expect

from tests.browser.conftest import choose, expect_status, start_run
from tests.support.processes import PASSWORD


def test_a_new_colleague_is_kept_out_is_added_finds_a_correction_and_exports_costs(
    tab, site, open_tab
):
    tab.goto("/projects/new/")
    tab.get_by_label("Name").fill("Northwind")
    tab.get_by_label("Private").check()
    tab.get_by_role("button", name="Make the project").click()
    tab.wait_for_url(re.compile(r"/projects/\d+/$"))
    project = tab.url
    run = start_run(tab, "Lumenmoss for a client [sandbox: 0s]", '{"properties": {"ceo": {}}}')
    expect_status(tab, "completed")
    tab.locator('[data-field="ceo"] .text').click()
    tab.keyboard.press("w")
    tab.keyboard.type("Wilhelmina Okonkwo\n")
    expect(tab.locator("[data-grounding=corrected]")).to_be_visible()
    tab.goto("/runs/")
    tab.locator(f'[data-run="{run.split("/")[-2]}"]').get_by_label("Select").check()
    tab.get_by_role("button", name="Move to a project").click()
    tab.get_by_label("To", exact=True).select_option(label="Northwind (private)")
    tab.get_by_role("button", name="Move", exact=True).click()

    choose(tab, "admin", "People")
    tab.get_by_label("Name or e-mail address").fill("Newcomer")
    tab.get_by_role("button", name="Invite", exact=True).click()
    theirs = open_tab(site.url)
    theirs.goto(tab.locator("#link").inner_text())
    for box in theirs.locator("[type=password]").all():
        box.fill(PASSWORD)
    theirs.get_by_role("button", name="Save and sign in").click()
    theirs.wait_for_url("**/runs/")

    def search():
        theirs.goto("/projects/")
        theirs.keyboard.press("/")
        expect(theirs.locator("#search")).to_be_focused()
        theirs.keyboard.type("Okonk\n")

    assert [theirs.goto(url).status for url in (project, run)] == [404, 404]
    search()
    expect(theirs.locator("main")).to_contain_text("No run matches")

    tab.goto(f"{project}edit/")
    tab.get_by_label("Newcomer").check()
    tab.get_by_role("button", name="Save").click()
    expect(tab.locator(".facts").first).to_contain_text("Newcomer", ignore_case=True)
    search()
    expect(theirs.locator(".snippet mark")).to_have_text("Okonkwo")
    theirs.locator("[data-run] .title").click()
    theirs.get_by_role("link", name="Northwind").click()
    with theirs.expect_download() as download:
        theirs.get_by_role("link", name="Export costs as CSV").click()
    (line,) = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert {"Northwind", "0.50", "admin"} <= set(line.values())
