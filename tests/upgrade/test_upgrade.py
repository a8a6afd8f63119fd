import hashlib
import json
import re
from collections import Counter

import pytest
from django.apps import apps
from django.test import Client

from runs.models import ACTIVE, Destination, Run, Schedule, User
from runs.research import indexing
from runs.tables import jobs
from tests.support.processes import PASSWORD, ROOT
from tests.upgrade.conftest import FACTS, lines

RUNS = FACTS["runs"]
RELEASED_MIGRATIONS = {
    "0001_initial.py": "50c25be365c2c79b",
    "0002_search.py": "e43e3db6e70f39e8",
}
STATUSES = {
    "completed": ["imported", "report", "table", "partial", "api", "scheduled", "changed", "row"],
    "failed": ["failed"],
    "rejected": ["rejected", "out of credit"],
    "cancelled": ["cancelled", "cancelled unsent"],
    "unconfirmed": ["unconfirmed"],
    "running": ["running"],
    "cancelling": ["cancelling"],
    "pending": ["pending"],
    "queued": ["queued", "in doubt, started", "in doubt, not started"],
}


def signed_in(name):
    client = Client()
    reply = client.post("/accounts/login/", {"username": name, "password": PASSWORD})
    assert reply.status_code == 302
    return client


def status(client, name):
    return re.search(r'data-status="(\w+)"', client.get(RUNS[name]).text)[1]


def value(text, field):
    """The markup of one value."""
    return re.search(rf'data-field="{field}".*?</td>', text, re.DOTALL)[0]


@pytest.mark.parametrize(("name", "digest"), RELEASED_MIGRATIONS.items())
def test_a_released_migration_never_changes(name, digest):
    assert hashlib.sha256((ROOT / "runs/migrations" / name).read_bytes()).hexdigest()[:16] == digest


def test_every_old_link_opens(upgraded):
    admin = signed_in("admin")
    replies = {link: admin.get(link, follow=True).status_code for link in FACTS["links"]}
    assert {link: code for link, code in replies.items() if code != 200} == {}


def test_everything_is_as_it_was_left(upgraded):
    while jobs.step():  # The worker builds the cells of each table.
        pass
    rows, analyst = lines("rows.jsonl"), Client()
    kept = (
        "run",
        "transition",
        "review",
        "storedpage",
        "row",
        "notification",
        "delivery",
        "user",
    )
    counts = Counter(
        row["model"].replace("notice", "notification").replace("batchrow", "row") for row in rows
    )
    for name in kept:
        assert apps.get_model("runs", name).objects.count() == counts[f"runs.{name}"], name
    assert {run.id: run.body.envelope for run in Run.objects.all()} == {
        row["pk"]: row["fields"]["envelope"] for row in rows if row["model"] == "runs.body"
    }

    analyst.cookies["sessionid"] = FACTS["session"]
    for expected, names in STATUSES.items():
        assert {name: status(analyst, name) for name in names} == dict.fromkeys(names, expected)
    assert 'id="indexing"' in analyst.get("/runs/?q=enzymes").text
    while indexing.step():
        pass
    found = analyst.get("/runs/?q=enzymes").text
    assert RUNS["table"] in found and "data-table=" in found and 'id="indexing"' not in found
    assert 'value="Europe/Berlin" selected' in analyst.get("/accounts/").text
    assert "of $400.00" in analyst.get("/usage/").text
    assert not User.objects.get(username="leaver").is_active

    table = analyst.get(RUNS["table"]).text
    assert "Wren Newcomer" in value(table, "companies.0.ceo")
    assert 'data-evidence="found"' in value(table, "companies.0.revenue")
    assert 'data-evidence="unavailable"' in value(table, "companies.1.revenue")
    assert 'data-review="confirmed"' in value(table, "companies.1.ceo")
    assert 'data-review="wrong"' in value(table, "companies.1.employees")
    assert ">8200<" in value(table, "companies.0.employees")
    assert ">about three hundred<" in value(table, "companies.2.employees")
    assert "Lumenmoss Ltd" not in value(table, "companies.2.name")
    assert "Somebody Else" not in value(table, "companies.2.ceo")
    panel = analyst.get(f"{RUNS['table']}value/?key=companies.0.ceo").text
    assert "do not tell the client" in panel and "<mark>Odile Fenwhistle</mark>" in panel
    stored = re.search(r'href="(/pages/\d+/)', panel)[1]
    assert "is based in Port Marlowe" in analyst.get(stored).text

    batch = analyst.get("/batches/1/", follow=True).text
    assert all(text in batch for text in ("007", "Gearwhittle Labs", "Eddyvane Marine"))
    assert "Wren Newcomer" in analyst.get(f"{RUNS['changed']}compare/").text
    assert "Every day at 09:00" in analyst.get("/recurring/1/", follow=True).text
    assert "colleague paused it" in analyst.get("/recurring/2/", follow=True).text
    assert "what has it bought" in analyst.get("/questions/1/").text

    links = {state: Client().get(link) for state, link in FACTS["public_links"].items()}
    assert [reply.status_code for reply in links.values()] == [200, 404, 404]
    assert "Port Marlowe" in links["open"].text
    assert ">Withheld<" in value(links["open"].text, "companies.0.ceo")
    assert not any(private in links["open"].text for private in ("Wren Newcomer", "do not tell"))

    api = Client(headers={"x-api-key": FACTS["token"], "Idempotency-Key": "nightly-1"})
    again = api.post("/v1/agent/runs", {"query": "Who runs Pebblewick?"}, "application/json")
    assert f"/runs/{again.json()['id']}/" == RUNS["api"]


def test_work_under_way_ends_and_nothing_starts_twice(upgraded, tick, seltz, webhook):
    Destination.objects.filter(name="Team channel").update(url=Destination.objects.last().url)
    Destination.objects.exclude(name="Team channel").delete()
    before, runs = len(seltz.started), Run.objects.count()
    tick(10, times=12)
    tick(200, times=5)
    assert not Run.objects.filter(status__in=ACTIVE).exists() and Run.objects.count() == runs
    new = [json.loads(seltz.sandbox.get(i)["request"].text) for i in seltz.started[before:]]
    assert sorted(request["query"] for request in new) == [
        "Brambleworth's suppliers",
        "Cindervale's rivals",
        "Who runs Pebblewick, and what has it bought?",
    ]
    assert sorted(seltz.started) == sorted(
        Run.objects.exclude(seltz_id=None).values_list("seltz_id", flat=True)
    )
    analyst = signed_in("analyst")
    assert status(analyst, "in doubt, started") == status(analyst, "running") == "completed"
    assert status(analyst, "cancelling") == "cancelled"
    assert seltz.calls.count("fetch") == 1 and "Stored copy" in analyst.get(RUNS["api"]).text
    assert sum("Who runs Brambleworth?" in hook["title"] for hook in webhook.received) == 1

    for _ in range(24):
        tick(3600)
    assert [schedule.runs.count() for schedule in Schedule.objects.order_by("id")] == [2, 0]
