"""Every kind of page, light and dark, wide and narrow."""

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.browser.conftest import choose, expect_status, start_run, unfold

# Preloading injects styles, which the security policy rightly refuses.
OPTIONS = {"preload": False, "resultTypes": ["violations"]}


def violations(tab):
    tab.evaluate(Axe().axe_script)
    return tab.evaluate("options => axe.run(options)", OPTIONS)["violations"]


def faults_of(tab):
    faults = []
    for scheme, width in (("light", 1280), ("dark", 375)):
        tab.emulate_media(color_scheme=scheme)
        tab.set_viewport_size({"width": width, "height": 800})
        for violation in violations(tab):
            if violation["impact"] in ("serious", "critical"):
                faults.append((tab.url, scheme, violation["id"], violation["nodes"][0]["html"]))
        if (
            "/admin/" not in tab.url
            and tab.evaluate("document.documentElement.scrollWidth") > width
        ):
            faults.append((tab.url, "is wider than the screen"))
    return faults


def tour(tab):
    """Stops on each page in turn."""
    for query in ("[sandbox: 999s]", "[sandbox: 400]"):
        yield start_run(tab, f"Lumenmoss {query}")
    yield tab.goto("/runs/new/?example=2")
    tab.get_by_role("button", name="Start run").click()
    expect_status(tab, "completed")
    run = tab.url
    tab.get_by_role("button", name="Check sources").click()
    tab.locator("[data-evidence] .text").first.click()
    yield tab.locator("#inspector mark").wait_for()
    yield tab.goto(
        tab.locator("#inspector").get_by_role("link", name="Stored copy").get_attribute("href")
    )
    yield tab.goto(f"{run}value/?key=companies.0.name")
    yield tab.goto(f"{run}claims/1/")
    yield tab.goto(f"{run}follow-up/")
    yield tab.goto(f"{run}review-request/")
    tab.get_by_label("Colleague").select_option(label="colleague")
    tab.get_by_label("Note").fill("The revenue, please.")
    yield tab.get_by_role("button", name="Send the request").click()
    tab.goto(f"{run}#claim-1")
    yield tab.locator("#inspector [data-passage]").first.wait_for()
    yield tab.goto("/projects/new/")
    tab.get_by_label("Name").fill("Tour")
    yield tab.get_by_role("button", name="Make the project").click()
    project = tab.url
    yield tab.goto(f"/work/move/?run={run.split('/')[-2]}")
    tab.get_by_label("To", exact=True).select_option(label="Tour")
    tab.get_by_role("button", name="Move", exact=True).click()
    for path in ("/projects/", project):
        yield tab.goto(path)
    yield tab.get_by_label("Select").check()
    tab.goto(f"{run}share/")
    yield tab.get_by_role("button", name="Make a public link").click()
    yield tab.locator(".public-link").click()
    for path in ("/runs/", "/runs/?q=nothing", "/runs/1/", "/accounts/password/", f"{run}title/"):
        yield tab.goto(path)
    tab.goto("/questions/new/?example=1")
    tab.get_by_label("Name for the team").fill("Briefing")
    yield tab.get_by_label("Question", exact=True).fill("Who runs {Company}? [sandbox: 0s]")
    yield tab.get_by_role("button", name="Save", exact=True).click()
    tab.get_by_role("link", name="Use in a new table").click()
    tab.locator("[name=rows]").fill("Company\tCode\nLumenmoss\t1\n\t2")
    unfold(tab).get_by_label("Name", exact=True).fill("ceo")
    yield tab.get_by_role("button", name="Preview").click()
    tab.get_by_role("button", name="Ask it").click()
    tab.locator("[data-grounding=cited] .text").click()
    yield tab.get_by_role("link", name="Open its run").wait_for()
    table = tab.url.partition("?")[0]
    for path in ("questions/new/", "rows/new/", "refresh/", "check/", "share/", "schedule/"):
        yield tab.goto(table + path)
    tab.goto(run)
    choose(tab, "More", "Run again…")
    tab.get_by_label("Question", exact=True).fill("Quillfeather and Zephyrquay [sandbox: 0s]")
    tab.get_by_role("button", name="Start run").click()
    yield tab.get_by_role("link", name="What changed").click()
    yield tab.goto(f"{run}repeat/")
    yield tab.get_by_role("button", name="Start the schedule").click()
    yield tab.get_by_role("link", name="Edit").click()
    yield tab.get_by_role("link", name="Delete").click()
    for path in (
        "/tables/",
        "/questions/",
        "/usage/",
        "/usage/runs/",
        "/usage/?since=2027-02-02&until=2027-02-01",
        f"{table}review-request/",
        "/schedules/",
        "/notifications/",
        "/accounts/",
    ):
        yield tab.goto(path)
    for path in ("/help/", "/help/tables/", "/help/matching/", "/admin/runs/user/add/", "/people/"):
        yield tab.goto(path)
    tab.get_by_label("Name or e-mail address").fill("toured@team.example")
    tab.get_by_role("button", name="Invite", exact=True).click()
    invitation = tab.locator("#link").inner_text()
    yield invitation
    for path in ("", "runs/run/", f"runs/run/{run.split('/')[-2]}/change/", "runs/user/1/change/"):
        yield tab.goto(f"/admin/{path}")
    for path in ("runs/project/add/", "runs/table/"):
        yield tab.goto(f"/admin/{path}")
    tab.context.clear_cookies()
    for path in ("/accounts/login/", "/accounts/password/forgot/", invitation, "/invitation/1/"):
        yield tab.goto(path)


@pytest.mark.full
def test_no_serious_accessibility_fault_and_no_sideways_scroll(tab):
    faults = []
    for _ in tour(tab):
        tab.wait_for_load_state()
        faults += faults_of(tab)
    assert not faults, "\n".join(map(str, faults))
