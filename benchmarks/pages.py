"""The list, search, refresh, the run page and admin, over HTTP and signed in."""

import html
import operator
import random
import re
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

from benchmarks.measure import Browser, megabytes, p95, report
from benchmarks.peer_figures import flower, flower_page
from benchmarks.text import COMMON, RARE, Writer

TIMES, ROUND = 100, 5
ROW = b"data-run="


class Race:
    """Times Flower and us in alternation, so that the machine's noise falls on both."""

    def __init__(self, browser, flower):
        self.browser, self.flower = browser, flower

    def __call__(self, name, ours, theirs):
        own, peer = [], []
        for at in range(0, len(ours), ROUND):
            peer.append(self.flower.median([theirs], b"SUCCESS"))
            own.append(self.browser.median(ours[at : at + ROUND], ROW))
        report(name, statistics.median(own))
        report(f"{name}: Flower", statistics.median(peer))
        report(f"{name}: times as fast", statistics.median(map(operator.truediv, peer, own)), "x")


def lists(race, ids):
    """Every deep or filtered request is a different one, so no cache could flatter it."""
    dice = random.Random(3)

    def filtered():
        day = datetime.fromtimestamp(dice.choice(ids[len(ids) // 2 :]) / 1e6, UTC).date()
        person, status = dice.randint(2, 13), dice.choice(["failed", "completed"])
        narrowed = [f"person={person}", f"status={status}", f"project={dice.randint(3, 8)}"]
        return f"{dice.choice(narrowed)}&until={day}"

    race.browser.median(["/runs/"] * 10)
    race("Run list, first page", ["/runs/"] * TIMES, flower_page())
    deep = [f"/runs/?before={dice.choice(ids[99:])}" for _ in range(TIMES)]
    race("Run list, deep page", deep, flower_page(len(ids) // 2))
    race("Run list, filtered", [f"/runs/?{filtered()}" for _ in range(TIMES)], flower_page())


def searches(race):
    words, long_ago = Writer(1).words, datetime.now(UTC).date() - timedelta(days=300)
    for name, queries in {
        "a common word": [COMMON] * TIMES,
        "a word in ten reports": [RARE] * TIMES,
        "a prefix": [word[:4] for word in words[100 : 100 + TIMES]],
        "two random words": [f"{words[100 + n]}+{words[300 + 7 * n]}" for n in range(TIMES)],
        "a common word, ten months back": [f"{COMMON}&until={long_ago}"] * TIMES,
        "a common phrase": ["%22of+the%22"] * TIMES,
    }.items():
        race(f"Search for {name}", [f"/runs/?q={q}" for q in queries], flower_page(0, COMMON))


def refreshes(browser):
    def poller(path, element):
        browser.get(path)
        found = re.search(
            rf'id="{element}".*hx-get="(.*?)".*data-seen="(.*?)"', browser.body.decode()
        )
        headers = {"HX-Request": "true", "X-Seen": html.unescape(found[2])}
        return lambda tab: tab.get(found[1], expect=204, **headers)

    refresh, pulse = poller("/runs/", "refresher"), poller("/notifications/header/", "trouble")
    report(
        "Refresh with nothing changed", sorted(refresh(browser) for _ in range(TIMES))[TIMES // 2]
    )
    began = time.monotonic() + 1

    def open_tab(number):
        """As a page does: the list every second, and its notifications every five."""
        tab, times = Browser(browser.port, **browser.headers), []
        for second in range(20):
            due = began + second + random.Random(number).random()
            time.sleep(max(0, due - time.monotonic()))
            refresh(tab)
            times.append((time.monotonic() - due) * 1000)
            if (second + number) % 5 == 0:
                pulse(tab)
        return times

    with ThreadPoolExecutor(200) as pool:
        report(
            "Refresh with 200 tabs open, p95",
            p95([t for ts in pool.map(open_tab, range(200)) for t in ts]),
        )


def run_pages(browser, ids):
    """Each beside the list, in alternation. The worker has drawn the first half ahead."""
    for name, some in (("recent", ids[len(ids) // 2 :]), ("old or imported", ids[: len(ids) // 2])):
        times = [
            (browser.median([f"/runs/{pk}/"], b"rows.39.name"), browser.median(["/runs/"] * 3))
            for pk in some
        ]
        name = f"Run page of 20 KB and 200 values, first view, {name} run"
        report(name, statistics.median(page for page, _ in times))
        report(f"{name}: times the list", statistics.median(a / b for a, b in times), "x")


def measure(site):
    results = site.seed("results(40, 20_000, 200)")
    site.shell(f"RunDrawing.objects.filter(run__in={results[:20]}).delete()")
    with site.serving("analyst0") as browser:
        with flower(site.folder, len(site.ids)) as (peer, process):
            lists(Race(browser, peer), site.ids)
            searches(Race(browser, peer))
            report("Memory of Flower", megabytes(process.pid), "MB")
        refreshes(browser)
        run_pages(browser, results)
        report("Memory of all of `serve`, after the above", megabytes(site.server.popen.pid), "MB")
    with site.serving() as browser:
        report("Admin run list", browser.median(["/admin/runs/run/"] * 30, b"field-title"))
