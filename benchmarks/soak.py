"""Whether `serve` grows while runs are asked, finish and are read."""

from benchmarks.measure import megabytes, report
from benchmarks.site import Site
from tests.support.processes import wait_until

QUESTIONS = ("Quillfeather", "An overview of energy storage", "Compare Lumenmoss and Pebblewick")
AT_ONCE = 25


def measure(folder, database, scale=1.0):
    """The sandbox answers at once here, and Seltz's rate is not kept to, or it would take hours."""
    count = int(2000 * scale)
    with Site(folder / "soak", database) as site:
        site.settings["SELTZDASH_REQUESTS_PER_SECOND"] = "100"
        site.shell("Team.change(person_limit=None)")
        with site.serving() as browser:
            for done in range(AT_ONCE, count + 1, AT_ONCE):
                for link in [_ask(site, done + number) for number in range(AT_ONCE)]:
                    wait_until(lambda link=link: site.session.status(link) == "completed", 120)
                browser.median(["/runs/", "/runs/?q=storage", "/usage/"])
                if done % (count // 4) < AT_ONCE:
                    memory = megabytes(site.server.popen.pid)
                    report(f"Memory of all of `serve` after {done:,} runs", memory, "MB")


def _ask(site, number):
    query = f"{QUESTIONS[number % len(QUESTIONS)]}, take {number} [sandbox: 0s]"
    checked = {"check_sources": "on"} if number % 20 == 0 else {}
    return site.session.send_form("/runs/new/", query=query, **checked).headers["location"]
