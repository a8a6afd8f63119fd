import re

import openpyxl
import pytest
from playwright.sync_api import expect

from tests.browser.conftest import choose, expect_status, press, sign_in, start_run, unfold
from tests.support.flaky import FlakySeltz
from tests.support.processes import ADMIN, Serve
from tests.tables.conftest import asked, fields

NAMES = ["Quillfeather", "Brambleworth", "Lumenmoss", "Zephyrquay"]
FIRST = ["name", "ceo", "city", "description"]
SECOND = ["country", "website", "founded", "employees", "revenue", "funding", "products", "growth"]
WINDOW = {"width": 1440, "height": 900}

pytestmark = pytest.mark.full


def until(tab, said):
    tab.locator("[data-batch=ended]", has_text=said).wait_for(timeout=180_000)
    expect(tab.locator("#rows [data-status]")).to_have_count(0)


@pytest.fixture
def own_site(tmp_path):
    """With a Seltz of its own, which can say exactly what it was asked."""
    seltz = FlakySeltz(seconds=1)
    settings = {"SELTZ_API_KEY": "k", "SELTZDASH_REQUESTS_PER_SECOND": "50"}
    server = Serve(tmp_path, SELTZ_BASE_URL=seltz.url, **settings, **ADMIN)
    yield server, seltz
    server.stop(), seltz.stop()
    assert "Traceback" not in server.log


def test_find_research_add_a_column_and_five_more_in_twelve_steps(own_site, open_tab):
    """A step is a click, with whatever is typed before it."""
    server, seltz = own_site
    tab, steps = sign_in(open_tab(server.url, viewport=WINDOW)), []

    def step(name, question="", *names):
        if question:
            tab.get_by_label("Question", exact=True).fill(question)
            unfold(tab).locator("[name=output_schema]").fill(fields(*names))
        press(tab, name)
        steps.append(name)

    listing = f'{{"properties": {{"companies": {{"items": {fields(*FIRST)}}}}}}}'
    start_run(tab, "Find 20 energy storage companies", listing)
    steps.append("Start run")
    step("Research each row")
    step("Preview", "Profile {Name}", *SECOND)
    step("Ask all 20 for $10.00")
    until(tab, "20 done")
    table = tab.url.partition("?")[0]
    tab.on("framenavigated", lambda frame: frame.url.startswith(table) or steps.extend("x" * 99))
    step("Add a question")
    step("Preview", "Is {Name} of {Country} doing well?", "listed", "profitable")
    step("Ask all 20 for $10.00")
    until(tab, "New question: 20 done")
    expect(tab.get_by_role("button", name="Listed", exact=True)).to_be_in_viewport()
    step("Find more")
    step("Find more for $0.50")
    step("Add the 5 found")
    step("Ask all 10 for $5.00")
    until(tab, "10 done")
    assert len(steps) <= 12

    def column(name):
        return tab.locator(f"#rows [data-column='{name}'] .text").all_text_contents()

    names, paid = column("Name"), asked(seltz)
    assert len(set(names)) == 25 and tab.locator("thead th").count() == 14
    assert paid.pop(0).startswith("Find 20") and paid.pop(40).startswith("Find 5 more")
    assert sorted(paid) == sorted(
        [f"Profile {name}" for name in names]
        + [f"Is {n} of {c} doing well?" for n, c in zip(names, column("Country"), strict=True)]
    )
    tab.goto(table)
    expect(tab.locator("#rows > tr").nth(14).locator("td").first).to_be_in_viewport(ratio=1)
    tab.locator("#sheet").evaluate("sheet => sheet.scrollTo(9999, 9999)")
    expect(tab.locator("thead th").first).to_be_in_viewport()
    expect(tab.locator("#rows > tr").last.locator("td").first).to_be_in_viewport()


def test_a_first_visit_reaches_a_researched_table_and_works_in_it(tab, their_tab):
    tab.goto("/tables/new/?example=1")
    press(tab, "Preview"), press(tab, "Ask all 5")
    until(tab, "5 done")
    their_tab.goto(tab.url)
    tab.get_by_role("link", name="Odile Fenwhistle").click()
    expect(tab.locator("#inspector")).to_contain_text(re.compile("CEO.*Open its run", re.S))
    for key in ("ArrowDown", "ArrowRight", "c"):
        tab.keyboard.press(key)
    expect(tab.locator("#inspector")).to_contain_text("Brambleworth Energy › City")
    expect(their_tab.locator("[data-column=City] [data-review=confirmed]")).to_have_count(1)
    tab.get_by_label("Select Lumenmoss").check()
    press(tab, "Remove selected")
    expect(their_tab.locator("#rows > tr")).to_have_count(4)
    press(tab, "Undo")
    expect(their_tab.locator("#rows > tr")).to_have_count(5)


def test_a_list_that_arrives_on_an_open_page_can_be_filtered(tab):
    tab.goto("/runs/new/?example=4")
    press(tab, "Start run")
    expect_status(tab, "completed")
    name = tab.locator("#values tbody .text").first.text_content()
    tab.get_by_label("Filter the rows").fill(name)
    expect(tab.locator("#values .sheet > table > tbody > tr:visible")).to_have_count(1)


def test_from_a_messy_file_to_a_workbook(tab):
    lines = [f"{NAMES[number % 4]}, Süd {number};{number:03}" for number in range(198)]
    lines += [";999", "", lines[0]]
    text = "\r\n".join(["sep=;", "Targets for 2027;", ";", " COMPANY ;Code", *lines])
    file = {"name": "targets.csv", "mimeType": "text/csv", "buffer": text.encode("utf-8-sig")}
    tab.goto("/tables/new/")
    tab.get_by_label("A CSV, TSV or Excel file").set_input_files(file)
    tab.get_by_label("Question", exact=True).fill("Who runs {Company}? [sandbox: 0s]")
    unfold(tab).get_by_label("Name", exact=True).fill("ceo")
    tab.get_by_role("radio", name="Low $").check()
    press(tab, "Preview")
    expect(tab.locator("#preview")).to_contain_text("198 questions, for about $49.50")
    tab.get_by_role("button", name="Try 3 rows").dblclick()
    expect(tab.locator("[data-grounding=cited]")).to_have_count(3)
    press(tab, "Ask the rest")
    tab.get_by_role("button", name="Ask all 195").dblclick()
    until(tab, "195 done")

    tab.locator("#rows [data-key] .text").last.click()
    tab.keyboard.press("j")
    expect(tab.locator("#inspector")).to_contain_text("Lumenmoss, Süd 50 › CEO")
    tab.keyboard.press("k")
    expect(tab.locator("#inspector")).to_contain_text("Brambleworth, Süd 49 › CEO")

    tab.locator("#share summary").click()
    with tab.expect_download() as download:
        tab.get_by_role("link", name="Excel").first.click()
    with download.value.path().open("rb") as saved:
        data = openpyxl.load_workbook(saved)["Data"]
    header, *rows = data.values
    assert header[:3] == ("COMPANY", "Code", "CEO")
    assert [row[1] for row in rows] == [*(f"{number:03}" for number in range(198)), "999", "000"]
    assert rows[2][:3] == ("Lumenmoss, Süd 2", "002", "Inès Varrowmere")
    assert data["C4"].hyperlink.target.endswith("/lumenmoss-biotech-profile")


def test_a_correction_being_typed_outlives_a_refresh(tab):
    tab.goto("/tables/new/?example=1")
    press(tab, "Preview"), press(tab, "Ask all 5")
    until(tab, "5 done")
    tab.get_by_role("link", name="Odile Fenwhistle").click()
    tab.locator("#review [name=correction]").fill("Jo Park")
    other = tab.context.new_page()
    other.goto(f"{tab.url.partition('?')[0]}refresh/")
    press(other, "Ask all 5")
    until(other, "Refresh: 5 done")
    expect(tab.locator("#inspector")).to_contain_text("History")
    press(tab, "Save correction")
    expect(tab.locator("#review")).to_contain_text("just been refreshed")
    press(tab, "Save correction")
    expect(tab.locator("#rows [data-grounding=corrected] .text")).to_have_text("Jo Park")


def test_no_heading_of_a_number_column_is_clipped(tab):
    tab.set_viewport_size({"width": 800, "height": 800})
    tab.goto("/tables/new/")
    tab.locator("[name=rows]").fill("Firm,MWh,Growth,MW/MWh,Headcount now\nLumenmoss,1,2,3,4")
    tab.get_by_label("Question", exact=True).fill("Who runs {Firm}? [sandbox: 0s]")
    press(tab, "Preview"), press(tab, "Ask it")
    until(tab, "1 done")
    table = tab.url.partition("?")[0]
    clipped = "all => all.filter(n => n.scrollWidth > n.clientWidth).map(n => n.textContent)"
    for key in range(2, 6):
        tab.goto(f"{table}?sort={key}&c{key}={key - 1}")
        assert tab.locator("th .clip").evaluate_all(clipped) == []


def test_a_scheduled_refresh_checks_its_sources_and_its_page_follows(tab):
    tab.goto("/tables/new/?example=1")
    press(tab, "Preview"), press(tab, "Ask all 5")
    until(tab, "5 done")
    choose(tab, "More", "Refresh on a schedule…")
    tab.get_by_label("Check sources when it finishes").check()
    press(tab, "Start the schedule")
    tab.wait_for_url("**/schedules/*/")
    schedule = tab.url
    press(tab, "Run now for $1.75")
    tab.wait_for_url("**/tables/**")
    tab.goto(schedule)
    expect(tab.locator(".entries")).to_contain_text("5 done", timeout=60_000)
    expect(tab.get_by_role("button", name="Run now")).to_be_enabled()
    expect(tab.locator("#refresher")).to_have_count(0)
    press(tab, "Its table")
    expect(tab.locator("[data-column=CEO] [data-evidence=found]")).to_have_count(5)
