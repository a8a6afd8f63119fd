import csv
import html
import io
import re
from collections import Counter
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from runs.core import cancel, spending
from runs.models import Project, Run, SeltzHealth, StoredPage, Table
from runs.usage import lines, totals
from runs.usage.selection import Selection
from tests.support.tables import start_batch

MARCH = Selection(date(2027, 3, 1), date(2027, 3, 31))
SCHEMA = {"type": "object", "properties": {"ceo": {"type": "string"}}}
COST = "Estimated cost (USD)"


def exported(client, query=""):
    response = client.get(f"/usage/export.csv?{query}")
    return list(csv.DictReader(io.StringIO(b"".join(response).decode("utf-8-sig"))))


def dollars(text):
    return Decimal(text.replace(",", ""))


def total(response):
    return dollars(re.search(r'id="total".*?\$([\d,.]+)', response.text)[1])


def listed(client, query):
    """The cost of each line, on every page."""
    costs = []
    while query:
        text = client.get(f"/usage/runs/?{query}").text
        costs += map(dollars, re.findall(r'<td class="right">\$([\d,.]+)</td>', text))
        more = re.search(r'rel="next" href="[^?]*\?([^"]*)"', text)
        query = more and html.unescape(more[1])
    return costs


def seed(owner, *moments, **more):
    ids = map(Run.id_at, moments)
    more = {"status": "completed", "cost": Decimal("0.10"), "title": "A run"} | more
    return Run.objects.bulk_create(Run(id=i, seltz_id=i, owner=owner, **more) for i in ids)


@pytest.fixture
def acme(analyst):
    project = Project.objects.create(name="Acme", owner=analyst)
    project.members.add(analyst)
    return project


@pytest.fixture
def busy(finished, ask, analyst, colleague, acme, page, tick, clock):
    """Every kind of cost, over two days, by two people, in and out of a project."""
    own = finished("Who runs Lumenmoss?", SCHEMA, "high")
    other = finished("Who runs Quillfeather?", SCHEMA, "medium", by=colleague)
    page.post(f"{own.get_absolute_url()}check/")
    finished("[sandbox: 400]"), finished("[sandbox: failed timeout]")
    finished("Zephyrquay [sandbox: completed budget_reached]")
    table = start_batch(analyst, "A\nPebblewick\nPebblewick Foods\nLumenmoss").table
    tick(6, times=6)
    clock.shift(timedelta(days=1))
    page.post(f"{other.get_absolute_url()}check/")
    page.post(f"{table.batches.first().runs.first().get_absolute_url()}check/")
    tick(times=3)
    cancel.cancel(ask("Never sent").id, analyst)
    page.post("/runs/new/", {"query": "Waiting", "effort": "max", "check_sources": "on"})
    start_batch(analyst, "A\nOne\nTwo")
    Table.objects.update(project=acme)
    Run.objects.exclude(batch=None).update(project=acme)
    Run.objects.filter(pk=own.pk).update(project=acme)
    return own


def test_every_figure_is_its_list_and_its_export(busy, page, monkeypatch):
    monkeypatch.setattr(lines, "PAGE_SIZE", 3)
    shown = page.get("/usage/")
    figures = set(re.findall(r'href="/usage/runs/\?([^"]*)">\$([\d,.]+)<', shown.text))
    assert total(shown) == spending.spent(None) and len(figures) >= 15
    for query, amount in figures:
        query, amount = html.unescape(query), dollars(amount)
        costs = [Decimal(line[COST]) for line in exported(page, query)]
        assert listed(page, query) == costs and sum(costs) == amount > 0, query
    for by in ("day", "project", "person", "effort", "outcome"):
        table = shown.text.partition(f'id="by-{by}"')[2].partition("</table>")[0]
        assert sum(map(dollars, re.findall(r">\$([\d,.]+)<", table))) == total(shown), by


def test_the_export_adds_up_by_person_and_day(busy, page, analyst, colleague):
    by = Counter()
    for line in exported(page):
        by.update(dict.fromkeys((line["Person"], line["Date"]), Decimal(line[COST])))
    assert (by["analyst"], by["colleague"]) == (spending.spent(analyst), Decimal("0.50"))
    assert by["2027-03-11"] == total(page.get("/usage/?since=2027-03-11"))


def test_a_run_s_cost_includes_its_checks(busy, page, acme):
    checks = spending.total(StoredPage.objects.filter(scope=busy.scope))
    (line,) = (line for line in exported(page, f"project={acme.pk}") if line["Run"] == busy.title)
    assert (Decimal(line["Source checks (USD)"]), Decimal(line[COST])) == (checks, 1 + checks)
    said = f"about ${1 + checks:.2f} with ${checks:.2f} for source checks"
    assert said in page.get(line["Link"]).text


def test_only_runs_that_seltz_has_are_runs_and_no_effort_is_medium(busy, analyst, seltz):
    usage = totals.of(analyst, MARCH)
    assert usage.whole.runs == len(seltz.started) == 7
    assert usage.parts["reserved"] == totals.Total(0, Decimal("3.40"))
    assert {name: each.runs for name, each in usage.efforts.items()} == {"high": 1, "medium": 6}
    assert set(usage.outcomes) == {"completed", "failed", "partial"}


def test_an_outsider_gets_one_amount_that_no_filter_splits(busy, page, acme, colleague, analyst):
    everything, secret = (total(page.get(f"/usage/?project={p}")) for p in ("", acme.pk))
    Project.objects.update(is_private=True)
    assert "Acme" in page.get("/usage/").text
    page.force_login(colleague)
    assert total(page.get("/usage/")) == everything == sum(listed(page, "month=2027-03"))
    *_, line = rows = exported(page)
    assert sum(Decimal(row[COST]) for row in rows) == everything
    assert {name: text for name, text in line.items() if text and name != "Note"} == {
        "Project": "Private projects",
        COST: f"{secret:.2f}",
    }
    paths = ("/usage/", "/usage/runs/", "/usage/export.csv")
    queries = ["", f"person={analyst.pk}", "since=2027-03-11", "until=2027-03-10", "effort=high"]
    queries += ["part=checks", "part=reserved", "outcome=completed", "project=none"]

    def seen():
        texts = (b"".join(page.get(f"{p}?{query}")).decode() for p in paths for query in queries)
        return [re.sub(r'name="csrf[^>]*>|data-csrf\S*', "", text) for text in texts]

    before = seen()
    assert not re.search("Acme|Lumenmoss|Pebblewick", "".join(before))
    # The same amount, spent by someone else, on another day, in another number of runs.
    Run.objects.filter(project=acme).update(cost=0)
    StoredPage.objects.filter(run__project=acme).update(cost=0)
    Table.objects.last().batches.update(reserved=0)
    seed(None, datetime(2027, 3, 2, tzinfo=UTC), project=acme, cost=secret, effort="low")
    assert seen() == before
    assert {page.get(f"{p}?project={i}").status_code for p in paths for i in (acme.pk, 99)} == {404}


@pytest.mark.parametrize("zone", ["Asia/Kathmandu", "America/New_York"])
def test_days_are_the_team_s_also_when_the_clocks_change(analyst, settings, clock, zone):
    settings.TIME_ZONE = zone
    for day in (date(2027, 3, 1), date(2027, 3, 14), date(2027, 3, 15), date(2027, 4, 1)):
        midnight = Run.time_of(Run.first_id_on(day))
        for run in seed(analyst, midnight - timedelta(microseconds=1), midnight):
            run.pages.create(scope=run.scope, asked_by=analyst, asked_at=run.created_at, cost=1)
    days = {p.since.day: each for p, each in totals.by_period(analyst, MARCH).items() if each.cost}
    one, two = totals.Total(1, Decimal("1.10")), totals.Total(2, Decimal("2.20"))
    assert days == {1: one, 13: one, 14: two, 15: one, 31: one}


def test_ranges_and_old_addresses(page, analyst, clock):
    seed(analyst, *(datetime(year, 2, 5, tzinfo=UTC) for year in (2025, 2026, 2027)))
    for query, amount in {
        "": "0",
        "month=2027-02": "0.1",
        "month=0001-01": "0",
        "month=9999-12": "0",
        "since=2026-02-05&until=": "0.2",
        "until=2026-02-05": "0.2",
        "since=2026-02-05&until=2026-02-05": "0.1",
        "since=0001-01-01&until=9999-12-31": "0.3",
        "since=9999-12-31": "0",
        "until=0001-01-01": "0",
        "since=2025-01-01&person=elsewhere": "0",
        "since=2025-01-01&project=none": "0.3",
    }.items():
        assert total(page.get(f"/usage/?{query}")) == Decimal(amount), query
    assert "Nothing was spent" in page.get("/usage/").text
    assert "By month" in page.get("/usage/?since=2025-01-01").text


@pytest.mark.parametrize("path", ["/usage/", "/usage/runs/", "/usage/export.csv"])
def test_bad_input_is_named(page, path):
    for query, said in {
        "since=2027-03-02&until=2027-03-01": "“From” is after “To”",
        "since=yesterday": "From: Enter a valid date",
        "project=x": "Project: ",
        "effort=%00": "Effort: ",
    }.items():
        response = page.get(f"{path}?{query}")
        assert response.status_code == 400 and said in response.text


def test_the_export_is_streamed_labelled_and_runs_no_formula(page, analyst, acme, clock):
    Project.objects.update(name="@Acme")
    seed(analyst, datetime(2027, 3, 2, tzinfo=UTC), title="=1+1", project=acme)
    (line,) = exported(page)
    assert (line["Run"], line["Project"]) == ("'=1+1", "'@Acme")
    assert line["Note"] == "Estimate from list prices"
    SeltzHealth.change(is_sandbox=True)
    assert "Sandbox" in exported(page)[0]["Note"]
    response = page.get(f"/usage/export.csv?project={acme.pk}")
    assert response.streaming
    assert "usage-acme-2027-03-01-to-2027-03-31.csv" in response["Content-Disposition"]


def test_more_runs_take_no_more_queries_and_lose_no_cent(page, analyst, clock):
    def queries():
        with CaptureQueriesContext(connection) as made:
            page.get("/usage/"), page.get("/usage/runs/"), exported(page)
        return len(made)

    first = datetime(2027, 3, 1, tzinfo=UTC)
    seed(analyst, first), queries()
    few = queries()
    seed(analyst, *(first + timedelta(minutes=n) for n in range(1, 1500)))
    assert queries() == few
    assert totals.of(analyst, MARCH).whole == totals.Total(1500, Decimal(150))


def test_a_month_s_bar_is_its_list_for_an_outsider_too(page, analyst, colleague, clock):
    secret = Project.objects.create(name="Acme", owner=colleague, is_private=True)
    seed(analyst, datetime(2027, 2, 5, tzinfo=UTC))
    seed(colleague, datetime(2027, 2, 6, tzinfo=UTC), project=secret, cost=7)
    shown = page.get("/usage/?since=2025-01-01")
    bar = re.search(r'tabindex="-1" href="[^?]*\?([^"]*)"', shown.text)[1]
    assert (total(shown), listed(page, html.unescape(bar))) == (Decimal("7.1"), [Decimal("0.1")])
    assert "$7.00 in February 2027" in page.get("/usage/?since=2027-02-02&until=2027-02-05").text
