"""A seeded fault run: submit over HTTP while Seltz misbehaves and our processes are killed.

python -m tests.faults.storm --stack sqlite --submissions 1000
"""

import argparse
import json
import random
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import httpx

from runs import exactjson
from tests.faults import tables
from tests.faults.stack import Stack
from tests.support.flaky import FlakySeltz
from tests.support.processes import Session

PEOPLE = ["first", "second", "third"]
COMPANIES = ["Quillfeather", "Brambleworth", "Lumenmoss", "Zephyrquay", "Pebblewick"]
ORDERS = ["", "", "", "[sandbox: completed timeout]", "[sandbox: failed internal_error]"]
SCHEMA = '{"properties": {"ceo": {}, "revenue": {}}}'
# Shorter than the defaults, so that the run takes minutes. The logic is the same.
SETTINGS = {
    "SELTZ_API_KEY": "storm",
    "SELTZDASH_TIMEOUT_SECONDS": "2",
    "SELTZDASH_SETTLE_SECONDS": "3",
    "SELTZDASH_REQUESTS_PER_SECOND": "100",
}
LEGAL = {
    (None, "queued"),
    (None, "pending"),
    *(("queued", status) for status in ("pending", "cancelled", "unconfirmed")),
    *(("pending", status) for status in ("running", "cancelled")),
    *(("running", status) for status in ("completed", "failed", "cancelled")),
}
DUMP = """
import json
from runs.models import Run
print(json.dumps([
    dict(url=r.get_absolute_url(), owner=str(r.owner), status=r.status, seltz_id=r.seltz_id,
         query=r.body.query, envelope=r.body.envelope, in_table=bool(r.batch_id),
         steps=[t.status for t in r.transitions.all()])
    for r in Run.objects.select_related("body", "owner").prefetch_related("transitions")
]))
"""
UNFILLED = "from runs.models import *; print(Cell.objects.filter(is_empty=True).count())"


def retry(request):
    """As a person would: try again until the dashboard answers."""
    for _ in range(600):
        with suppress(httpx.TransportError):
            if (reply := request()).status_code < 500:
                return reply
        time.sleep(0.1)
    raise TimeoutError("the web server did not come back")


def submit_all(sessions, seltz, count, dice):
    """Returns each permalink with the person who was given it."""
    questions = [
        f"Question {number} on {dice.choice(COMPANIES)} {dice.choice(ORDERS)}".strip()
        for number in range(max(count // 10, 5))
    ]
    links = {}

    def submit(number):
        name = dice.choice(PEOPLE)
        # The same to the dashboard, yet the spacing shows whose run Seltz really started.
        query = dice.choice(questions).replace(" ", " " * (1 + PEOPLE.index(name)), 1)
        form = {"query": query, "token": str(number), "output_schema": dice.choice(["", SCHEMA])}
        for _ in range(dice.choice([1, 1, 2])):  # A double click.
            reply = retry(lambda: sessions[name].send_form("/runs/new/", **form))
            links[reply.headers["location"]] = name
        if dice.random() < 0.05:
            retry(lambda: sessions[name].send_form(f"{reply.headers['location']}cancel/"))

    for number in range(count):
        submit(number)
        if number % 20 == 0:
            seltz.start_elsewhere(f"Outside {number}")
        time.sleep(0.1)
    return links


def inject_faults(stack, seltz, dice, done, tally):
    """Kill every part at least once, and go on until told to stop."""
    kills = [*stack.kills(), seltz.go_away]
    while not done.is_set():
        for kill in dice.sample(kills, len(kills)):
            time.sleep(dice.uniform(1, 5))
            kill()
            tally["kills"] += 1


def wait_until_idle(stack, seltz, patience=120):
    """Until nothing is active and everything is imported, or nothing has moved for a while."""
    script = (
        "from runs.models import *; print(Run.objects.filter(status__in=ACTIVE).count(),"
        " Run.objects.exclude(seltz_id=None).count())"
    )
    last, moved_at = None, time.monotonic()
    while time.monotonic() - moved_at < patience:
        state = stack.run("shell", "-v0", "-c", script).split()
        if state == ["0", str(len(seltz.started))]:
            return
        if state != last:
            last, moved_at = state, time.monotonic()
        time.sleep(2)


def audit(runs, links, seltz, count):
    theirs = {i: json.loads(exactjson.dumps(seltz.sandbox.get(i))) for i in seltz.started}
    ours = [run for run in runs if run["owner"] != "None"]
    held = {run["seltz_id"]: run for run in runs if run["seltz_id"]}
    paid = Counter(run["request"]["query"] for run in theirs.values())
    owed = Counter(run["query"] for run in ours if run["seltz_id"])
    return {
        "lost": len(links.keys() - {run["url"] for run in ours}) + len(theirs.keys() - held.keys()),
        "started twice": len(ours)
        - count
        + sum(n for query, n in (paid - owed).items() if not query.startswith("Outside")),
        "stuck": sum(run["status"] in ("queued", "pending", "running") for run in runs),
        "illegal transitions": sum(
            step not in LEGAL
            for run in runs
            for step in zip([None, *run["steps"]], run["steps"], strict=False)
        ),
        "wrong person": sum(
            links.get(run["url"], run["in_table"] and PEOPLE[0]) != run["owner"] for run in ours
        )
        + sum(run["query"] != theirs[i]["request"]["query"] for i, run in held.items()),
        "different output": sum(
            json.loads(run["envelope"]) != theirs[i] for i, run in held.items()
        ),
    }


def storm(stack_name, count, seed, folder, module="seltzdash"):
    seltz = FlakySeltz(seconds=2, rate=0.2, seed=seed)
    seltz.hang_seconds, seltz.sandbox.lag, seltz.sandbox.skew = 2.5, 1, -3600
    began, done, tally = time.monotonic(), threading.Event(), Counter()
    with Stack(stack_name, folder, PEOPLE, module, SELTZ_BASE_URL=seltz.url, **SETTINGS) as stack:
        sessions = {name: Session(stack.url, name) for name in PEOPLE}
        chaos = threading.Thread(
            target=inject_faults, args=[stack, seltz, random.Random(seed), done, tally]
        )
        submitted, grower = threading.Event(), Session(stack.url, PEOPLE[0])
        chaos.start()
        try:
            with ThreadPoolExecutor() as pool:
                growing = pool.submit(tables.grow_until, submitted, grower, PEOPLE[0], retry)
                try:
                    links = submit_all(sessions, seltz, count, random.Random(seed))
                finally:
                    submitted.set()
        finally:
            done.set()
            chaos.join()
        wait_until_idle(stack, seltz)
        runs = json.loads(stack.run("shell", "-v0", "-c", DUMP))
        unfilled = int(stack.run("shell", "-v0", "-c", UNFILLED))
    seltz.stop()
    figures = {
        "submissions": count,
        "runs for tables": growing.result(),
        "calls to Seltz": len(seltz.calls),
        "failed calls": seltz.injected,
        "kills and outages": tally["kills"],
        "handed to the person": sum(run["status"] == "unconfirmed" for run in runs),
        "seconds": round(time.monotonic() - began),
    }
    return audit(runs, links, seltz, count + growing.result()) | {"empty cells": unfilled}, figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stack", choices=["sqlite", "postgresql"], default="sqlite")
    parser.add_argument("--submissions", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--careless", action="store_true", help="remove the protection")
    options = parser.parse_args()
    module = "tests.faults.careless" if options.careless else "seltzdash"
    with tempfile.TemporaryDirectory() as folder:
        faults, figures = storm(
            options.stack, options.submissions, options.seed, Path(folder), module
        )
    print(json.dumps(figures | faults, indent=2))
    sys.exit(any(faults.values()))
