import re

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import expect_status, start_run

SELECT = "node => getSelection().selectAllChildren(node)"


def paste(tab, kind):
    tab.context.grant_permissions(["clipboard-read"])
    tab.keyboard.press("Control+c")
    read = "async kind => (await (await navigator.clipboard.read())[0].getType(kind)).text()"
    return tab.evaluate(read, kind)


def test_from_a_marked_figure_to_its_passage_a_review_a_follow_up_and_a_quote(tab):
    run = start_run(tab, "Find 20 companies in energy storage [sandbox: 0s]")
    tab.get_by_role("button", name="Check sources").click()
    marked = tab.locator("[data-claim]", has_text="$178m is not on the cited page").last
    marked = tab.locator(f"#{marked.get_attribute('id')}")
    marked.locator(".cite").first.hover()
    expect(tab.get_by_role("tooltip").locator(".passage")).to_contain_text("18.2 per cent")
    marked.locator(".cite").first.click()
    expect(tab.locator("#inspector [data-passage] mark").first).to_be_visible()

    tab.keyboard.press("w")
    tab.keyboard.type("Its revenue was $187m.\n")
    expect(marked.locator(".remark")).to_have_text("Corrected by the team: Its revenue was $187m.")
    tab.keyboard.press("j")
    expect(tab.locator("[data-claim][data-lit]")).to_have_attribute("data-open", "")
    tab.keyboard.press("Escape")

    marked.evaluate(SELECT)
    tab.get_by_role("button", name="Ask about this").click()
    tab.keyboard.type("Why did it grow?")
    tab.get_by_text("What will be sent", exact=True).click()
    sent = tab.locator("#to-be-sent pre")
    expect(sent).to_contain_text(re.compile(r"^Why did it grow\?.*\$178m.*\$187m", re.DOTALL))
    shown = sent.text_content()
    tab.get_by_role("button", name="Start follow-up").click()
    expect(tab.locator("h1")).to_have_text("Why did it grow?")
    assert tab.locator("#question p").text_content() == shown
    tab.locator("#earlier a").click()
    expect(tab).to_have_url(run)
    expect(tab.locator("#thread")).to_contain_text("Why did it grow?")

    paragraph = tab.locator("[data-report] > p:has(.cite)").first
    numbers = paragraph.locator(".cite").all_text_contents()
    address = tab.locator(f"#source-{numbers[0]} a.address").get_attribute("href")
    paragraph.evaluate(SELECT)
    plain, rich = paste(tab, "text/plain"), paste(tab, "text/html")
    assert re.findall(r"\[(\d+)\]", plain.partition("\n\n")[0]) == numbers
    assert f"\n[{numbers[0]}] {address}" in plain
    assert f'href="{address}"' in rich and "/runs/" not in rich and "#source" not in rich


@pytest.mark.full
def test_a_copied_table_has_markers_and_addresses_and_a_copied_word_has_neither(tab):
    tab.goto("/runs/new/?example=2")
    tab.get_by_label("Question", exact=True).fill("Quillfeather, Lumenmoss [sandbox: 0s]")
    tab.get_by_role("button", name="Start run").click()
    expect_status(tab, "completed")
    tab.locator("#values tbody").evaluate(SELECT)
    rows, sources = paste(tab, "text/plain").split("\n\n")
    assert rows.startswith("Quillfeather Robotics [1]\t") and "\t4200 [2]\t" in rows
    assert re.fullmatch(r"(\[\d+\] http://\S+\n?)+", sources) and ":~:" not in sources
    assert "/runs/" not in paste(tab, "text/html")
    tab.locator("#values .text").first.evaluate(SELECT)
    assert paste(tab, "text/plain") == "Quillfeather Robotics"
