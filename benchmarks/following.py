"""Sending, following and cancelling, with a Seltz as slow as the real one.

Runs take their real minutes, since what following costs depends on that. Below scale 1 they are
shorter as well as fewer, which only tries the benchmark out.
"""

import json
import random
import statistics
import time

from benchmarks.measure import megabytes, report
from benchmarks.site import Site
from benchmarks.text import Writer
from runs.sandbox.pace import RUN_MINUTES, SlowPace
from tests.support.processes import wait_until

REPORT_BYTES = 35_000
ENDLESS = " [sandbox: 99999s]"


class Pace(SlowPace):
    def __init__(self, scale):
        super().__init__(seed=1)
        self.scale = scale

    def run(self, effort):
        return super().run(effort) * self.scale


def slow_site(folder, database, history, scale=1.0):
    """Every report is 35 KB, also those of the runs that Seltz already has."""
    site, writer, dice = Site(folder, database), Writer(1), random.Random(1)
    sandbox, create = site.seltz.sandbox, site.seltz.sandbox.create
    outputs = [writer.flat_output() for _ in range(5)]
    for output in outputs:
        output["text"] = writer.output(REPORT_BYTES - len(json.dumps(output | {"text": ""})))[
            "text"
        ]

    def create_with_report(request):
        envelope = create(request)
        site.seltz.edit(envelope["id"], output=dice.choice(outputs))
        return envelope

    sandbox.create, sandbox.seconds = create_with_report, 0
    for number in range(history):
        site.seltz.start_elsewhere(f"Earlier {number}")
    sandbox.pace = Pace(scale)
    return site


def queueing(site, call):
    return site.shell(f"from benchmarks import queueing; queueing.{call}")


def wait_for_runs(site, count):
    wait_until(lambda: len(site.seltz.started) >= count, 3600, f"{count} runs at Seltz")


def wait_for_status(site, url, *statuses):
    wait_until(lambda: time.sleep(0.1) or site.session.status(url) in statuses, 120, statuses)


def kilobytes_a_second(seltz, seconds):
    before = sum(seltz.sent)
    time.sleep(seconds)
    return (sum(seltz.sent) - before) / seconds / 1000


def ask(site, question):
    """Returns the run's address and Seltz's row for it, once Seltz has it."""
    url = site.session.send_form("/runs/new/", query=question + ENDLESS).headers["location"]
    found = "SELECT * FROM sandbox_run WHERE request LIKE ?"
    return url, wait_until(lambda: site.seltz.sandbox.sql(found, f"%{question}%"), 120)[0]


def batch(site, scale):
    seltz, sql, history = site.seltz, site.seltz.sandbox.sql, len(site.seltz.started)
    rows, at_once = round(300 * scale), round(200 * scale)
    name, window = f"Following {rows} rows, {at_once} at once", max(60 * scale, 5)
    wait_until(lambda: "Earlier 0" in site.session.get("/runs/").text, 120, "the import")
    seltz.sent.clear()
    queueing(site, f"start({rows}, {at_once})")
    began = time.time()
    wait_for_runs(site, history + at_once)
    report(f"Sending, {at_once} allowed at once", at_once / (time.time() - began) * 60, "a minute")
    time.sleep(5)
    report(f"{name}: before any ends", kilobytes_a_second(seltz, window), "KB/s")
    wait_for_runs(site, history + rows)
    time.sleep(RUN_MINUTES["medium"][1] * 60 * scale + 15)

    # Only stragglers are left. Those that would end within the window wait, so that none does.
    (last_end,) = sql("SELECT MAX(ends) FROM sandbox_run")[0]
    sql("UPDATE sandbox_run SET ends = ends + 9999 WHERE ends > ?", time.time())
    time.sleep(window / 3)
    rate = report(f"{name}: only stragglers left", kilobytes_a_second(seltz, window), "KB/s")
    skipped = max(last_end - time.time(), 0) * rate * 1000
    sql("UPDATE sandbox_run SET ends = ? WHERE ends > ?", time.time(), time.time())
    left = "from runs.models import *; print(Run.objects.filter(status__in=ACTIVE).count())"
    wait_until(lambda: time.sleep(5) or not site.shell(left), 300, "the last results")
    (results,) = sql("SELECT SUM(LENGTH(output)) FROM sandbox_run WHERE number > ?", history)[0]
    report(f"{name}: results", results / 1e6, "MB")
    report(f"{name}: downloaded", sum(seltz.sent) / 1e6, "MB")
    report(
        f"{name}: downloaded, counting that rate until the last straggler would have ended",
        (sum(seltz.sent) + skipped) / results,
        "x the results",
    )
    report(f"{name}: memory of `serve` afterwards", megabytes(site.server.popen.pid), "MB")
    time.sleep(100 * scale)
    report("Idle, below a 35 KB report", kilobytes_a_second(seltz, 1.5 * window), "KB/s")


def cancel(site, scale):
    rows, sql = round(115 * scale), site.seltz.sandbox.sql
    questions = [ask(site, f"To cancel {number}") for number in range(3)]
    count = len(site.seltz.started) + rows
    batch_url = queueing(site, f"start({rows}, 200, {ENDLESS!r})")
    wait_for_runs(site, count)
    site.session.send_form(f"{batch_url}stop/", under_way="cancel")
    cancelled = "SELECT id FROM sandbox_run WHERE status = 'cancelled'"
    wait_until(lambda: sql(cancelled), 30, "the batch's cancels")
    taken, shown = [], []
    for url, row in questions:
        began = time.time()
        site.session.send_form(f"{url}cancel/")
        wait_until(lambda row=row: sql(f"{cancelled} AND id = ?", row["id"]), 200)
        taken.append(time.time() - began)
        wait_for_status(site, url, "cancelled")
        shown.append(time.time() - began)
    name = f"One cancel behind a batch's {rows}"
    report(f"{name}: until Seltz has it, worst of 3", max(taken), "s")
    report(f"{name}: until its page says cancelled, median of 3", statistics.median(shown), "s")


def long_queue(site, scale):
    count = max(round(20_000 * scale), 200)
    queueing(site, f"queued({count})")
    for name, milliseconds in queueing(site, "costs()").items():
        report(f"{count:,} runs queued: {name}", milliseconds)
    site.shell("from runs.models import *; Team.change(batch_concurrency=200)")
    history, sent, shown = len(site.seltz.started), [], []
    with site.serving():
        wait_for_runs(site, history + 10)
        for number in range(max(round(9 * scale), 3)):
            began = time.time()
            url, row = ask(site, f"Meanwhile {number}")
            sent.append(time.time() - began)
            wait_for_status(site, url, "running")
            time.sleep(number % 3 * 0.7)
            site.seltz.edit(row["id"], ends=(began := time.time()))
            wait_for_status(site, url, "completed")
            shown.append(time.time() - began)
    for what, times in {"asked to at Seltz": sent, "finished to on its page": shown}.items():
        name = f"One question beside a batch of {count:,}: {what}"
        report(f"{name}, median", statistics.median(times), "s")
        report(f"{name}, worst", max(times), "s")


def measure(folder, database, scale=1.0):
    with slow_site(folder / "following", database, 30, scale) as site, site.serving():
        batch(site, scale)
        cancel(site, scale)
    with slow_site(folder / "queue", database, 100) as site:
        long_queue(site, scale)
