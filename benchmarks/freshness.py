"""How soon a finished run shows in Chromium, and what following runs costs."""

import random
import shutil
import time

from playwright.sync_api import sync_playwright

from benchmarks.measure import cpu_seconds, p95, report
from tests.browser.conftest import QUIET, sign_in
from tests.support.processes import wait_until

WATCH = """() => {
  window.seen = {};
  new MutationObserver(() => {
    for (const row of document.querySelectorAll("[data-run]:has([data-status=completed])"))
      seen[row.querySelector(".title").textContent] ??= Date.now() / 1000;
  }).observe(document.body, { subtree: true, childList: true, attributes: true });
}"""


def start(site, names):
    """Runs that go on until they are told to end, and that the dashboard has taken in."""
    ids = {}
    for name in names:
        ids[name] = site.seltz.start_elsewhere(name)
        time.sleep(0.002)  # The run list may reorder those of one millisecond.
    look_now(site)
    return ids


def look_now(site):
    site.shell("from runs.models import *; ImportState.change(due_at='2000-01-01T00:00Z')")
    held = "print(int(Run.objects.filter(seltz_id=%r).exists() and not ImportState.load().cursor))"
    wait_until(
        lambda: site.shell("from runs.models import *;" + held % site.seltz.started[-1]), 900
    )


def lags(tab, seltz, ids, moments):
    for name, moment in moments.items():
        seltz.edit(ids[name], ends=moment)
    tab.wait_for_function(
        "names => names.every(name => name in seen)", arg=list(moments), timeout=120_000
    )
    seen = tab.evaluate("seen")
    return [seen[name] - moment for name, moment in moments.items()]


def calls_in(seltz, seconds):
    seltz.calls.clear()
    time.sleep(seconds)
    return list(seltz.calls)


def one_outstanding(site, tab, dice):
    samples = []
    for number in range(25):
        name = f"Alone {number}"
        site.session.send_form("/runs/new/", query=name)
        tab.locator("[data-run]", has_text=name).locator("[data-status=running]").wait_for()
        ids, moment = {name: site.seltz.started[-1]}, time.time() + dice.uniform(0, 2)
        samples += lags(tab, site.seltz, ids, {name: moment})
    report("Finished to on screen, 1 outstanding, p95", p95(samples), "s")


def many_outstanding(site, tab, dice):
    ids = start(site, [f"One of many {number}" for number in range(1000)])
    # The oldest fifty, which a sweep of the listing reaches last.
    cursor = site.shell(
        "from runs.models import *; print(Run.objects.get(title='One of many 50').id)"
    )
    tab.goto(f"/runs/?before={cursor}")
    tab.evaluate(WATCH)
    time.sleep(3)
    site.seltz.calls.clear()
    began = time.time()
    moments = {f"One of many {number}": began + dice.uniform(1, 40) for number in range(50)}
    report(
        "Finished to on screen, 1,000 outstanding, p95",
        p95(lags(tab, site.seltz, ids, moments)),
        "s",
    )
    report(
        "Requests to Seltz, 1,000 outstanding",
        len(site.seltz.calls) / (time.time() - began),
        "a second",
    )
    site.seltz.sandbox.sql("UPDATE sandbox_run SET ends = starts")
    wait_until(lambda: "data-run=" not in site.session.get("/runs/?status=active").text, 120)


def one_old(site):
    start(site, ["Old and slow"])
    site.seltz.sandbox.seconds = 0
    for number in range(10_000):
        site.seltz.start_elsewhere(f"Quillfeather {number}")
    began = time.time()
    look_now(site)
    report("Importing 10,000 finished runs", time.time() - began, "s")
    time.sleep(150)  # Twice the settle window, after which the import leaves them alone.
    calls = calls_in(site.seltz, 60)
    report("One old run behind them: `get` requests", calls.count("get"), "a minute")
    report("One old run behind them: `list` requests", calls.count("list"), "a minute")
    site.seltz.sandbox.sql("UPDATE sandbox_run SET ends = starts WHERE ends > ?", time.time())
    time.sleep(5)


def measure(site):
    site.seltz.sandbox.seconds, dice = 10**6, random.Random(4)
    with site.serving():
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(
                executable_path=shutil.which("chromium"), args=QUIET
            )
            tab = sign_in(browser.new_page(base_url=site.server.url))
            tab.evaluate(WATCH)
            one_outstanding(site, tab, dice)
            many_outstanding(site, tab, dice)
        one_old(site)
        before = cpu_seconds(site.server.popen.pid)
        report("Idle: requests", len(calls_in(site.seltz, 60)), "a minute")
        report("Idle: CPU", (cpu_seconds(site.server.popen.pid) - before) / 60 * 100, "% of a core")
