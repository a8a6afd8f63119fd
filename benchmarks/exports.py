"""Large exports: what they do to other people's pages, and what time and memory they take."""

import http.client
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from typing import NamedTuple

from benchmarks.measure import Browser, megabytes, p95, report
from benchmarks.site import Site
from runs.sandbox.pace import SlowPace

AT_ONCE = ("csv", "xlsx", "csv?trail=1", "xlsx")
IDLE_SECONDS = 15
REPORT_LENGTH = 35_000
SHOW_ONLY_REPORTS = """
from runs.models import Column
own = Column.objects.filter(table={table})
question = own.exclude(question_key=None).first().question_key
own.exclude(question_key=None).update(is_hidden=True)
own.create(table_id={table}, key=99, position=99, name="Report", question_key=question)
"""


class Download(NamedTuple):
    seconds: float
    megabytes: float
    longest_silence: float


def download(browser, path):
    """Keeps nothing, and raises if the file is not whole."""
    connection = http.client.HTTPConnection("127.0.0.1", browser.port, timeout=300)
    began = last = time.perf_counter()
    connection.request("GET", path, headers=browser.headers)
    reply, size, silence = connection.getresponse(), 0, 0
    assert reply.status == 200, (path, reply.status)
    while chunk := reply.read1(2**20):
        now = time.perf_counter()
        size, silence, last = size + len(chunk), max(silence, now - last), now
    connection.close()
    return Download(last - began, size / 10**6, silence)


def browse(browser, pages, goes_on):
    """Each page's p95."""
    browser, times = Browser(browser.port, **browser.headers), {name: [] for name in pages}
    while goes_on() or len(times["`/healthz`"]) < 5:
        for name, path in pages.items():
            times[name].append(browser.get(path))
            time.sleep(0.03)
    return {name: p95(samples) for name, samples in times.items()}


def four_at_once(site, browser, table, rows, scale):
    url, run = f"/tables/{table}/", site.shell("print(Run.objects.latest('id').id)")
    pages = {"`/healthz`": "/healthz", "run list": "/runs/", "run page": f"/runs/{run}/"}
    pages["table page"] = url
    browse(browser, pages, lambda: False)  # The first view of each is slower.
    until = time.monotonic() + IDLE_SECONDS * max(scale, 0.3)
    idle = browse(browser, pages, lambda: time.monotonic() < until)
    with ThreadPoolExecutor(len(AT_ONCE)) as pool:
        started = [pool.submit(download, browser, f"{url}export.{kind}") for kind in AT_ONCE]
        busy = browse(browser, pages, lambda: not any(each.done() for each in started))
        done = [each.result() for each in started]
    name = f"Four exports of {rows:,} rows at once"
    for page in pages:
        report(f"{name}: {page}, p95 before them", idle[page])
        report(f"{name}: {page}, p95 during them", busy[page])
        report(f"{name}: {page}, p95 during ÷ before (target 3)", busy[page] / idle[page], "x")
    report(f"{name}: until the last is whole", max(each.seconds for each in done), "s")
    report(f"{name}: longest wait for a byte", max(each.longest_silence for each in done), "s")


@contextmanager
def added_memory(site):
    """Over all processes, the one that makes the export included."""
    leader, stopped, samples = site.server.popen.pid, threading.Event(), [0]
    before = megabytes(leader)

    def watch():
        while not stopped.wait(0.2):
            with suppress(OSError, subprocess.CalledProcessError):  # A process has just ended.
                samples.append(megabytes(leader) - before)

    (watcher := threading.Thread(target=watch)).start()
    try:
        yield samples
    finally:
        stopped.set()
        watcher.join()


def alone(site, browser, name, path):
    with added_memory(site) as samples:
        done = download(browser, path)
    report(f"{name}: time", done.seconds, "s")
    report(f"{name}: size", done.megabytes, "MB")
    report(f"{name}: longest wait for a byte", done.longest_silence, "s")
    report(f"{name}: memory added (target 100)", max(samples), "MB")


def of_runs(browser, ids, name, kind):
    paths = [f"/runs/{run_id}/export.{kind}" for run_id in ids]
    browser.get(paths[0])  # Its writer is imported on first use.
    report(name, browser.median(paths[1:]))


def of_values(folder, database, rows, scale):
    with Site(folder / "exports", database) as site:
        site.seltz.sandbox.pace = SlowPace(0)
        facts, _ = site.seed(f"table({rows})")
        with site.serving() as browser:
            four_at_once(site, browser, facts, rows, scale)
            for kind, label in (("csv", "CSV"), ("xlsx", "Excel")):
                name = f"{label} of {rows:,} rows by 20 columns"
                alone(site, browser, name, f"/tables/{facts}/export.{kind}")
            alone(
                site, browser, f"Usage CSV of {rows:,} runs", "/usage/export.csv?since=2020-01-01"
            )


def of_reports(folder, database, rows, values):
    with Site(folder / "exported-reports", database) as site:
        site.seltz.sandbox.pace = SlowPace(0)
        reports, _ = site.seed(f"table({rows}, sources=25, report={REPORT_LENGTH})")
        site.shell(SHOW_ONLY_REPORTS.format(table=reports))
        documents = site.seed("results(6, 200_000, 2000)")
        workbooks = site.seed(f"results(3, 20_000, {values})")
        with site.serving() as browser:
            for kind, label in (("csv", "CSV"), ("xlsx", "Excel")):
                name = f"{label} of {rows:,} reports of {REPORT_LENGTH // 1000} KB"
                alone(site, browser, name, f"/tables/{reports}/export.{kind}")
            of_runs(browser, documents, "Word export of 200 KB and 2,000 values", "docx")
            of_runs(browser, workbooks, f"Excel export of a run with {values:,} values", "xlsx")


def measure(folder, database, scale=1.0):
    rows = max(round(20_000 * scale), 400)
    of_values(folder, database, rows, scale)
    of_reports(folder, database, rows, round(25_000 * scale))
