"""The list, search, refresh, the run page and admin, over HTTP and signed in."""

import html
import random
import re
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

from benchmarks.measure import Browser, megabytes, p95, report
from benchmarks.text import COMMON, RARE, Writer

TIMES = 100
ROW = b"data-run="


def lists(browser, ids):
    """Every deep or filtered request is a different one, so no cache could flatter it."""
    dice = random.Random(3)

    def filtered():
        day = datetime.fromtimestamp(dice.choice(ids[len(ids) // 2 :]) / 1e6, UTC).date()
        person, status = (
            f"person={dice.randint(2, 13)}",
            f"status={dice.choice(['failed', 'completed'])}",
        )
        return dice.choice([person, status, f"{person}&{status}", f"{status}&until={day}"])

    browser.median(["/runs/"] * 10)
    for name, paths in {
        "first page": ["/runs/"] * TIMES,
        "deep page": [f"/runs/?before={dice.choice(ids[99:])}" for _ in range(TIMES)],
        "filtered page": [f"/runs/?{filtered()}" for _ in range(TIMES)],
    }.items():
        report(f"Run list at {len(ids):,} runs: {name}", browser.median(paths, ROW))


def searches(browser):
    words = Writer(1).words
    for name, queries in {
        "a common word": [COMMON] * TIMES,
        "a word in ten reports": [RARE] * TIMES,
        "two random words": [f"{words[100 + n]}+{words[300 + 7 * n]}" for n in range(TIMES)],
        "a rare word and a filter": [f"{RARE}&status=completed"] * TIMES,
        "a common word, deep": [
            f"{COMMON}&until={datetime.fromtimestamp(time.time() - 300 * 86400, UTC).date()}"
        ]
        * TIMES,
        "a short prefix": [word[:3] for word in words[100 : 100 + TIMES]],
        "a common phrase": ["%22of+the%22"] * TIMES,
    }.items():
        report(f"Search: {name}", browser.median((f"/runs/?q={q}" for q in queries), ROW))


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
    paths = [f"/runs/{run_id}/" for run_id in ids]
    browser.get(paths.pop())
    report("Run page, 20 KB and 200 values: first view", browser.median(paths, b"rows.39.name"))
    report(
        "Run page, 20 KB and 200 values: later views",
        browser.median(paths[-5:] * 6, b"rows.39.name"),
    )


def measure(small, large):
    with small.serving() as browser:
        lists(browser, small.ids)
    results = large.seed("results(30, 20_000, 200)")
    with large.serving() as browser:
        lists(browser, large.ids)
        searches(browser)
        refreshes(browser)
        run_pages(browser, results)
        report("Admin run list", browser.median(["/admin/runs/run/"] * 30, b"field-title"))
        report("Usage page", browser.median(["/usage/"] * 15, b"<rect"))
        report("Memory of all of `serve`, after the above", megabytes(large.server.popen.pid), "MB")
