"""Checking sources: slow pages, taking turns, stopping, and half a million pages in line."""

import json
import os
import signal
import subprocess
import time
from contextlib import suppress

from benchmarks.measure import megabytes, processes, report, timed
from benchmarks.site import Site
from runs.sandbox.pace import SlowPace
from tests.support.forms import hidden
from tests.support.processes import wait_until

PAGES_OF_A_ROW = 10
SLUGS = ["quillfeather-robotics-profile", "quillfeather-robotics-annual-results"]
PACE = SlowPace(1)


def addresses(name, count, slow_every=0):
    """Different pages, of which exactly every so-manyth is one that the sandbox is slow on."""
    found, number = [], 0
    while len(found) < count:
        url = f"https://{name}{(number := number + 1)}.example/{SLUGS[number % 2]}"
        if (PACE.page(url) > 3) == bool(slow_every and len(found) % slow_every == slow_every - 1):
            found.append(url)
    return found


def seed(site, function, *args):
    (file := site.folder / "arguments.json").write_text(json.dumps(args))
    return site.shell(f"from benchmarks import checking_inside as c; c.run({function!r}, '{file}')")


def slow_site(folder, database):
    site = Site(folder, database)
    site.seltz.sandbox.pace = PACE
    return site


def is_checked(site, run_id):
    return 'id="checking"' not in (text := site.session.get(f"/runs/{run_id}/").text) and (
        "data-evidence" in text
    )


def seconds_until(condition, patience=900):
    began = time.monotonic()
    wait_until(lambda: condition() or time.sleep(0.2), patience)
    return time.monotonic() - began


def slow_pages(folder, database, scale):
    rows = max(int(200 * scale), 2)
    urls = addresses("row", rows * PAGES_OF_A_ROW, slow_every=20)
    with slow_site(folder, database) as site:
        cited = [urls[at : at + PAGES_OF_A_ROW] for at in range(0, len(urls), PAGES_OF_A_ROW)]
        table, small = seed(site, "table", cited), seed(site, "answer", addresses("small", 8))
        with site.serving():
            session, path = site.session, f"/tables/{table}/"
            session.get(path)
            at_rest = megabytes(site.server.popen.pid)
            session.send_form(f"{path}check/", **hidden(session.get(f"{path}check/")))
            began = time.monotonic()
            first = seconds_until(lambda: "data-evidence" in session.get(path).text)
            session.send_form(f"/runs/{small}/check/")
            behind = seconds_until(lambda: is_checked(site, small))
            seconds_until(lambda: time.sleep(1) or 'id="checking"' not in session.get(path).text)
            whole, memory = time.monotonic() - began, megabytes(site.server.popen.pid)
        books = seed(site, "books")
        assert books["checked"] == rows + 1 and books["read"] == len(urls) + 8, books
        report(f"Checking {len(urls):,} pages, 5% of them slow: in all", whole, "s")
        report("The same: until the first row shows its verdicts", first, "s")
        report("A check of 8 quick pages, started behind it", behind, "s")
        report("Memory of `serve` before those checks", at_rest, "MB")
        report("Memory of `serve` at the end of those checks", memory, "MB")


def stopping(folder, database):
    with slow_site(folder, database) as site:
        billed, calls = site.seltz.sandbox.billed, site.seltz.calls
        stopped = seed(site, "answer", addresses("stopped", 40, slow_every=20))
        killed = seed(site, "answer", addresses("killed", 40, slow_every=20))

        def interrupt(run_id, how):
            """With the slow pages out, which is the worst moment."""
            before = calls.count("fetch")
            site.session.send_form(f"/runs/{run_id}/check/")
            wait_until(lambda: calls.count("fetch") >= before + 3)
            began = time.monotonic()
            site.server.stop(how)
            return time.monotonic() - began

        def tell(what):
            books = seed(site, "books")
            report(f"{what}: pages billed for 40", billed.total() - told[0], "pages")
            report(f"{what}: pages in the recorded cost", books["paid"] - told[1], "pages")
            told[:] = billed.total(), books["paid"]

        told = [0, 0]
        with site.serving():
            report("Stopping `serve` during a slow fetch", interrupt(stopped, signal.SIGINT), "s")
            site.server.start()
            seconds_until(lambda: is_checked(site, stopped))
            tell("After that stop")
            interrupt(killed, signal.SIGKILL)
            kill_the_orphans(site.server.popen.pid)
            began, before = time.monotonic(), calls.count("fetch")
            site.server.start()
            seconds_until(lambda: calls.count("fetch") > before)
            report("From a kill until its pages are asked for again", time.monotonic() - began, "s")
            seconds_until(lambda: is_checked(site, killed))
            tell("After that kill")
            report("Stopping `serve` with nothing in flight", timed(site.server.stop) / 1000, "s")


def kill_the_orphans(leader):
    """They would end in good order, which a power cut does not allow."""
    with suppress(subprocess.CalledProcessError):
        for pid in processes(leader):
            with suppress(ProcessLookupError):
                os.kill(int(pid), signal.SIGKILL)


def long_line(folder, database, scale):
    with Site(folder, database) as site:
        for name, milliseconds in seed(site, "long_line", int(20_000 * scale), 25).items():
            report(name, milliseconds)


def measure(folder, database, scale=1.0):
    folder.mkdir(exist_ok=True)
    slow_pages(folder / "slow-pages", database, scale)
    stopping(folder / "stopping", database)
    long_line(folder / "long-line", database, scale)
