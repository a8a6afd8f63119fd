"""Every kind of page, light and dark, wide and narrow."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe

from tests.browser.conftest import choose, expect_status, press, start_run, unfold
from tests.support.processes import Serve, free_port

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
        if tab.evaluate("document.documentElement.scrollWidth") > width:
            faults.append((tab.url, "is wider than the screen"))
    return faults


def tour(tab, their_tab):
    """Stops on each page in turn, which is in `tab` unless it gives the other."""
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
    request = tab.locator("#review-requests form").get_attribute("action")
    their_tab.goto(request.replace("withdraw", "done"))
    yield their_tab
    their_tab.goto(run)
    yield their_tab
    their_tab.close()
    for menu in ("#share", "#more"):
        yield tab.locator(f"{menu} summary").click()
    tab.goto(f"{run}#claim-1")
    yield tab.locator("#inspector [data-passage]").first.wait_for()
    yield tab.goto("/projects/new/")
    tab.get_by_label("Name").fill("Tour")
    yield tab.get_by_role("button", name="Make the project").click()
    project = tab.url
    yield tab.goto(f"/work/move/?run={run.split('/')[-2]}")
    tab.get_by_label("To", exact=True).select_option(label="Tour")
    tab.get_by_role("button", name="Move", exact=True).click()
    for path in ("/projects/", f"{project}edit/", project):
        yield tab.goto(path)
    yield tab.get_by_role("checkbox", name="Select").check()
    tab.goto(f"{run}share/")
    yield tab.get_by_role("button", name="Make a public link").click()
    yield tab.locator(".public-link").click()
    yield tab.goto("/runs/?q=quillfeather&status=completed")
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
    yield from tour_of_a_table(tab, table)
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
    yield from accounts_tour(tab)


def accounts_tour(tab):
    tab.get_by_label("Name").fill("Tour")
    yield tab.get_by_role("button", name="Make a token").click()
    tab.goto("/help/")
    for path in links(tab, "[aria-label=Manual] a"):
        yield tab.goto(path)
    yield tab.goto("/people/")
    tab.get_by_label("Name or e-mail address").fill("toured@team.example")
    tab.get_by_role("button", name="Invite", exact=True).click()
    invitation = tab.locator("#link").inner_text()
    yield invitation
    signed_in = tab.context.cookies()
    tab.context.clear_cookies()
    for path in ("/accounts/password/forgot/", invitation, "/invitation/1/", "/accounts/login/"):
        yield tab.goto(path)
    tab.get_by_label("Username").fill("toured")
    tab.get_by_label("Password").fill("wrong")
    yield tab.get_by_role("button", name="Sign in").click()
    tab.context.add_cookies(signed_in)
    yield from admin_tour(tab)


def admin_tour(tab):
    yield tab.goto("/admin/runs/destination/add/")
    tab.get_by_label("Name").fill("Tour")
    tab.get_by_label("Address").fill(f"{tab.url}nothing/")  # Our own site, which refuses it.
    tab.get_by_role("button", name="Save", exact=True).click()
    tab.locator("#action-toggle").check()
    tab.locator("[name=action]").select_option("send_test")
    yield tab.get_by_role("button", name="Go").click()
    yield tab.goto("/admin/")
    for path in links(tab, "#content-main th a"):
        yield tab.goto(path)
        for record in links(tab, "#result_list tbody th a")[:1]:
            yield tab.goto(record)
    for path in ("user/add", "user/2/password", "user/2/history", "project/add"):
        yield tab.goto(f"/admin/runs/{path}/")
    yield tab.goto("/admin/runs/destination/1/delete/")
    tab.get_by_role("button", name="Yes, I’m sure").click()


def links(tab, selector):
    return tab.locator(selector).evaluate_all("links => links.map(link => link.href)")


def tour_of_a_table(tab, table):
    """It begins on the form of the table's schedule."""
    press(tab, "Start the schedule"), press(tab, "Run now")
    tab.wait_for_url("**/tables/**")
    yield tab.goto(f"{table}schedule/")
    tab.goto(f"{table}share/")
    press(tab, "Make a public link")
    yield tab.locator(".public-link").click()
    tab.goto("/runs/new/?example=4")
    tab.get_by_label("Question", exact=True).fill("Find 4 companies in energy storage")
    press(tab, "Start run")
    yield tab.locator("#values").wait_for()
    yield press(tab, "Research each row")
    tab.get_by_label("Question", exact=True).fill("Is {Name} like Muddlesum? [sandbox: 0s]")
    tab.get_by_label("Check sources when it finishes").check()
    press(tab, "Preview"), press(tab, "Ask all")
    tab.wait_for_url("**/tables/**")
    table, batch = tab.url.split("?batch=")
    yield tab.goto(f"/batches/{batch}/stop/")
    tab.goto(table)
    cell = tab.locator("[data-column=Report] [data-open] .text").first
    cell.click(timeout=60_000)
    yield tab.locator("#inspector .report").wait_for()
    yield tab.goto(cell.get_attribute("href"))
    tab.goto(table)
    yield tab.get_by_role("button", name="Report", exact=True).click()
    yield press(tab, "Automatic source check")
    yield tab.goto(f"{table}more/")
    press(tab, "Find more for")
    yield tab.get_by_role("link", name="Add the").click(timeout=60_000)


@pytest.mark.full
def test_no_serious_accessibility_fault_and_no_sideways_scroll(tab, their_tab):
    faults = []
    for stop in tour(tab, their_tab):
        shown = their_tab if stop is their_tab else tab
        shown.wait_for_load_state()
        faults += faults_of(shown)
    assert not faults, "\n".join(map(str, faults))


@pytest.mark.full
def test_the_pages_before_there_is_an_admin(open_tab, tmp_path):
    server = Serve(tmp_path, EMAIL_HOST="127.0.0.1", EMAIL_PORT=str(free_port()))
    try:
        tab, faults = open_tab(server.url), []
        setup = re.search(r"http\S+/setup/\S+", server.log)[0]
        forgot = "/accounts/password/forgot/"
        for path in (setup, "/setup/1/", "/accounts/login/", forgot, f"{forgot}?sent=1"):
            tab.goto(path)
            faults += faults_of(tab)
        assert not faults, "\n".join(map(str, faults))
    finally:
        server.stop()
