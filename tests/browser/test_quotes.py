"""Copying from a report as models write them, and the footnotes of its tables."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.conftest import start_run
from tests.browser.test_claims import paste
from tests.browser.test_tables import press, until
from tests.support.processes import command

pytestmark = pytest.mark.full

REPORT = """Acme raised $9 billion last May [1]. It makes 10<sup>6</sup> cells of CO<sub>2</sub>
every year. It is private [2].

3. Acme
   - Staff: 40 [1]
4. Bolt
   - Sales: $3m [2]
5. Volt [1]

| Firm | News | Sales | Source |
| - | - | - | - |
| Acme | Hired [1] | $5m | [2] |

营收增长了百分之五以上。利润下降[1]。

```
if a:
    b
```"""
REPLACE = f"""import json
run = Run.objects.latest("id")
reply = json.loads(run.body.reply)
reply["output"]["text"] = {REPORT!r}
Body.objects.filter(run=run).update(reply=json.dumps(reply))
Run.objects.filter(id=run.id).update(seltz_id=run.seltz_id + "-edited", revision=1000)
RunDrawing.objects.filter(run=run).delete()"""
SELECT = """([first, last]) => {
  const [walker, range] = [document.createTreeWalker(report, NodeFilter.SHOW_TEXT), new Range()];
  while (!walker.nextNode().data.includes(first));
  range.setStart(walker.currentNode, walker.currentNode.data.indexOf(first));
  while (!walker.currentNode.data.includes(last)) walker.nextNode();
  range.setEnd(walker.currentNode, walker.currentNode.data.indexOf(last) + last.length);
  getSelection().removeAllRanges();
  getSelection().addRange(range);
}"""


def test_a_quote_says_what_the_report_says(site, tab):
    def quote(first, last):
        tab.evaluate(SELECT, [first, last])
        return paste(tab, "text/plain").partition("\n\n[")[0]

    start_run(tab, "Find 20 companies in energy storage [sandbox: 0s]")
    expect(tab.locator("#report")).to_be_visible()
    command(site.folder, "shell", "-c", REPLACE).check_returncode()
    tab.reload()
    quotes = {
        ("It makes", "year."): "It makes 10⁶ cells of CO₂ every year. [2]",
        ("raised", "last May"): "raised $9 billion last May [1]",
        ("$9", "billion"): "$9 billion",
        ("营收", "营收"): "营收",
        ("Bolt", "Volt"): "4. Bolt\n   - Sales: $3m [2]\n5. Volt [1]",
        ("if a", "  b"): "if a:\n    b",
    }
    assert {ends: quote(*ends) for ends in quotes} == quotes

    tab.get_by_role("button", name="Check sources").click()
    tab.locator("#claim-1[data-open] .cite").click()
    tab.keyboard.press("w")
    tab.keyboard.type("It was $2 billion.\n")
    expect(tab.locator(".remark")).to_be_visible()
    remark = "(Corrected by the team: It was $2 billion.)"
    assert quote("$9", "billion") == f"~~$9 billion~~ {remark}"
    assert quote("May", "It makes") == f"~~May [1].~~ {remark} It makes"
    tab.keyboard.press("Control+a")
    everything = paste(tab, "text/plain")
    assert everything.startswith("Find 20") and everything.count("Corrected") == 1
    assert "Review next" not in everything and "Schedules" not in everything

    tab.locator("#report td .cite").last.click()
    expect(tab.locator(".claim[data-lit] .words")).to_have_text("$5m")


def test_a_copied_table_has_no_menus_and_one_address_for_each_number(tab):
    def copied(selector):
        tab.locator(selector).evaluate("node => getSelection().selectAllChildren(node)")
        return paste(tab, "text/plain")

    tab.goto("/runs/new/?example=2")
    tab.get_by_label("Question", exact=True).fill("Quillfeather, Lumenmoss [sandbox: 0s]")
    press(tab, "Start run")
    expect(tab.locator("#values")).to_be_visible()
    seen = [copied("#values").split("\n")[1]]
    press(tab, "Research each row")
    tab.get_by_label("Question", exact=True).fill("Profile {Name} [sandbox: 0s]")
    press(tab, "Preview")
    press(tab, "Ask all")
    until(tab, "2 done")
    seen.append(copied(".sheet > table").split("\n")[0])

    tab.goto(tab.url.partition("?")[0] + "share/")
    press(tab, "Make a public link")
    tab.goto(tab.locator(".public-link").inner_text())
    numbers = re.findall(r"^\[(\d+)\] http", copied(".sheet > table"), re.MULTILINE)
    seen.append(len(numbers) - len(set(numbers)))
    heading = "Name\tCEO\tEmployees\tRevenue"
    assert numbers and seen == [heading, f"{heading}\tReport", 0]
