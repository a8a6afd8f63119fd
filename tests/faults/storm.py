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
# Each run cites addresses of its own, so that every charge for a page can be traced.
OWN_PAGES = """
CREATE TRIGGER own_pages AFTER INSERT ON sandbox_run BEGIN
    UPDATE sandbox_run SET output = replace(output, '/pages/', '/pages/' || number || '/')
    WHERE number = new.number;
END
"""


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
        if number % 4 == 0:
            form |= {"check_sources": "on", "check_budget": "0.05"}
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


def pass_days(stack, done):
    came_due = stack.inside("bring_slots_forward")
    while not done.wait(10):
        came_due += stack.inside("bring_slots_forward")
    return came_due


def wait_until_idle(stack, seltz, patience=120):
    """Until nothing is active and everything is imported, or nothing has moved for a while."""
    last, moved_at = None, time.monotonic()
    while time.monotonic() - moved_at < patience:
        state = stack.inside("state")
        if state[:2] == [0, len(seltz.started)]:
            return
        if state != last:
            last, moved_at = state, time.monotonic()
        time.sleep(2)


def is_scheduled(query):
    return query.startswith("Scheduled")


def asked_of(seltz):
    requests = seltz.sandbox.sql("SELECT request FROM sandbox_run")
    return Counter(json.loads(row["request"])["query"] for row in requests)


def audit_pages(held, billed):
    """A page is due once, and once more for each reply that our books show as lost."""
    asked, lost = (Counter(held["pages"][name]) for name in ("asked", "lost"))
    return {
        "pages billed twice": (billed - asked - lost).total(),
        "pages billed but not recorded": (billed - Counter(held["recorded pages"])).total(),
    }


def restore(stack, seltz, count):
    """Back up with work to do, let it be done, and go back to the backup. Seltz still fails."""
    questions = [f"Restored {number} on {COMPANIES[0]}" for number in range(count)]
    stack.stop()
    came_due = stack.inside("queue_work", PEOPLE[1], questions)
    copy = stack.back_up()
    stack.start_workers()
    wait_until_idle(stack, seltz)
    started, billed = asked_of(seltz), seltz.sandbox.billed.copy()
    stack.restore(copy)
    wait_until_idle(stack, seltz)
    stack.inside("release_held")  # As a person would, who sees only what Seltz never had.
    wait_until_idle(stack, seltz)
    since, held = asked_of(seltz) - started, stack.inside("dump")
    return came_due, {
        "started twice across a restore": sum(
            since[query] for query in questions if started[query]
        ),
        "pages billed twice across a restore": ((seltz.sandbox.billed - billed) & billed).total(),
        "lost in a restore": len(set(seltz.started) - {run["seltz_id"] for run in held["runs"]}),
    }


def audit(runs, links, seltz, count):
    theirs = {i: json.loads(exactjson.dumps(seltz.sandbox.get(i))) for i in seltz.started}
    ours = [run for run in runs if run["owner"] != "None"]
    held = {run["seltz_id"]: run for run in runs if run["seltz_id"]}
    paid = Counter(run["request"]["query"] for run in theirs.values())
    owed = Counter(run["query"] for run in ours if run["seltz_id"])
    return {
        "lost": len(links.keys() - {run["url"] for run in ours}) + len(theirs.keys() - held.keys()),
        "started twice": sum(not is_scheduled(run["query"]) for run in ours)
        - count
        + sum(n for query, n in (paid - owed).items() if not query.startswith("Outside")),
        "stuck": sum(run["status"] in ("queued", "pending", "running") for run in runs),
        "illegal transitions": sum(
            step not in LEGAL
            for run in runs
            for step in zip([None, *run["steps"]], run["steps"], strict=False)
        ),
        "wrong person": sum(
            links.get(run["url"], (run["in_table"] or is_scheduled(run["query"])) and PEOPLE[0])
            != run["owner"]
            for run in ours
        )
        + sum(run["query"] != theirs[i]["request"]["query"] for i, run in held.items()),
        "different output": sum(
            json.loads(run["envelope"]) != theirs[i] for i, run in held.items()
        ),
    }


def storm(stack_name, count, seed, folder, module="seltzdash"):
    seltz = FlakySeltz(seconds=2, rate=0.2, seed=seed)
    seltz.hang_seconds, seltz.sandbox.lag, seltz.sandbox.skew = 2.5, 1, -3600
    seltz.sandbox.sql(OWN_PAGES)
    seltz.fail("fetch", "cut-after")  # However short the run, one paid reply is lost.
    repeated = [f"Scheduled {number} on {COMPANIES[1]}" for number in range(count // 100 + 2)]
    began, done, tally = time.monotonic(), threading.Event(), Counter()
    with Stack(stack_name, folder, PEOPLE, module, SELTZ_BASE_URL=seltz.url, **SETTINGS) as stack:
        stack.inside("add_schedules", PEOPLE[0], repeated)
        sessions = {name: Session(stack.url, name) for name in PEOPLE}
        chaos = threading.Thread(
            target=inject_faults, args=[stack, seltz, random.Random(seed), done, tally]
        )
        submitted, grower = threading.Event(), Session(stack.url, PEOPLE[0])
        chaos.start()
        try:
            with ThreadPoolExecutor() as pool:
                growing = pool.submit(tables.grow_until, submitted, grower, PEOPLE[0], retry)
                days = pool.submit(pass_days, stack, submitted)
                try:
                    links = submit_all(sessions, seltz, count, random.Random(seed))
                finally:
                    submitted.set()
        finally:
            done.set()
            chaos.join()
        wait_until_idle(stack, seltz)
        held, billed = stack.inside("dump"), seltz.sandbox.billed.copy()
        runs, slots = held["runs"], Counter(repeated + days.result())  # With each first run.
        faults = audit(runs, links, seltz, count + growing.result()) | audit_pages(held, billed)
        faults |= {name: held[name] for name in ("stuck checks", "empty cells")}
        faults["slots missed"] = (slots - Counter(run["query"] for run in runs)).total()
        came_due, across = restore(stack, seltz, count // 50 + 3)
        slots.update(came_due)
        faults["slots fired twice"] = sum((asked_of(seltz) - slots)[query] for query in repeated)
    seltz.stop()
    figures = {
        "submissions": count,
        "runs for tables": growing.result(),
        "slots": slots.total() - len(repeated),
        "pages billed": billed.total(),
        "of those, again after a lost reply": billed.total() - len(billed),
        "calls to Seltz": len(seltz.calls),
        "failed calls": seltz.injected,
        "kills and outages": tally["kills"],
        "handed to the person": sum(run["status"] == "unconfirmed" for run in runs),
        "seconds": round(time.monotonic() - began),
    }
    return faults | across, figures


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
