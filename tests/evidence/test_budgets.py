"""Checking sources when a run finishes."""

import re
from datetime import date
from decimal import Decimal

import pytest
from django.core.management import CommandError, call_command

from runs.core import spending
from runs.evidence import checks
from runs.evidence.jobs import start
from runs.models import (
    Batch,
    Check,
    Notification,
    Question,
    Role,
    Run,
    SavedQuestion,
    Schedule,
    Status,
    StoredPage,
    Table,
    Team,
    User,
)
from runs.tables import jobs as tables
from runs.usage import totals
from runs.usage.selection import Selection
from runs.worker.jobs import JOBS
from tests.conftest import fresh, together
from tests.evidence.test_checks import OUTPUT, verdicts
from tests.support.forms import hidden
from tests.sync.test_waiting import restore
from tests.tables.conftest import fields, pay

DAY = 86400
RULE = {"every": "daily", "at": "09:00", "time_zone": "UTC"}
ROWS = {"rows": "Company\nQuillfeather\nLumenmoss", "query": "About {Company}"}
BUDGET = Decimal("0.40")


def ticked(amount):
    return {"check_sources": "on", "check_budget": amount}


def budget_on(response):
    """What the form offers: the amount if it is ticked."""
    amount = re.search(r'name="check_budget" value="([^"]*)"', response.text)[1]
    return amount if 'name="check_sources" checked' in response.text else None


@pytest.fixture
def settle(tick):
    return lambda: tick(6, times=8)


@pytest.fixture
def table(page, clock):
    def table(amount="0.05"):
        pay(page, "/tables/new/", **ROWS, output_schema=fields("ceo"), **ticked(amount))
        return Table.objects.get()

    return table


def test_it_reserves_the_most_and_pays_for_what_is_cited(page, analyst, tick, seltz):
    assert budget_on(page.get("/runs/new/")) is None
    page.post("/runs/new/", {"query": "Quillfeather", "check_sources": "on"})
    run = Run.objects.get()
    assert spending.spent(analyst) == spending.spent(None) == Decimal("0.90")
    assert totals.of(analyst, Selection(date(2027, 3, 1), date(2027, 3, 31))).whole.cost == Decimal(
        "0.90"
    )
    tick(), seltz.edit(fresh(run).seltz_id, output=OUTPUT), tick(11), tick(times=3)
    assert verdicts(page, run)["ceo"] == "found"
    assert spending.spent(analyst) == Decimal("0.52")  # The PDF costs nothing.
    assert budget_on(page.get(f"/runs/new/?from={run.id}")) == "0.40"


def test_the_first_pages_that_fit_are_checked_and_the_rest_by_hand(finished, page, tick):
    run = finished(output=OUTPUT, check_budget=Decimal("0.01"))
    tick(times=3)
    assert [stored.url for stored in StoredPage.objects.all()] == checks.pages_of(run)[:1]
    assert verdicts(page, run)["ceo"] == "found" and "revenue" not in verdicts(page, run)
    assert "for $0.02" in page.get(run.get_absolute_url()).text
    page.post(f"/runs/{run.id}/check/"), tick(times=2)
    assert verdicts(page, run)["revenue"] == "found" and StoredPage.objects.count() == 3


def test_the_limit_counts_it(page, clock):
    Team.change(person_limit=Decimal("0.89"))
    refused = page.post("/runs/new/", {"query": "q"} | ticked("$0.4"))
    assert "This costs about $0.90" in refused.text and budget_on(refused) == "$0.4"
    assert page.post("/runs/new/", {"query": "q"} | ticked("0.39")).status_code == 302


@pytest.mark.parametrize("amount", ["", "0", "-1", "0.015", "NaN", "1e99", "101", "0,40"])
def test_a_bad_amount_is_refused_only_when_ticked(page, clock, amount):
    assert "from 0.01 to 100" in page.post("/runs/new/", {"query": "q"} | ticked(amount)).text
    assert not Run.objects.exists()
    page.post("/runs/new/", {"query": "q", "check_budget": amount})
    assert Run.objects.get().check_reserved == 0


@pytest.mark.parametrize("how", ["failed", "rejected", "unsent", "cancelled", "viewer", "restored"])
def test_nothing_is_fetched_and_nothing_stays_reserved(ask, tick, settle, page, seltz, how):
    directive = {"failed": "[sandbox: failed timeout]", "rejected": "[sandbox: 400]"}.get(how, "")
    run = ask(f"Quillfeather {directive}", check_budget=BUDGET)
    if how != "unsent":
        tick()
    if how in ("unsent", "cancelled"):
        page.post(f"/runs/{run.id}/cancel/")
    elif how == "viewer":
        User.objects.update(role=Role.VIEWER)
    elif how == "restored":
        restore()
    settle()
    expected = {"unsent": "cancelled", "viewer": "completed", "restored": "completed"}
    assert fresh(run).status == expected.get(how, how)
    assert spending.reserved(None) == 0 and not Check.objects.exists()
    assert "fetch" not in seltz.calls


def test_after_a_restore_only_a_run_that_a_person_sends_is_checked(ask, settle, page, seltz):
    sent_since, unsent = (ask(name, check_budget=BUDGET) for name in ("Lumenmoss", "Zephyrquay"))
    seltz.start_elsewhere("Lumenmoss")
    restore(), settle()
    assert fresh(sent_since).status == Status.COMPLETED and fresh(unsent).is_held
    page.post(f"/runs/{unsent.id}/release/"), settle()
    assert [check.run for check in Check.objects.all()] == [unsent]
    assert spending.reserved(None) == 0


@pytest.mark.django_db(transaction=True)
def test_workers_at_once_start_it_once_and_the_notification_does_not_wait(
    finished, tick, monkeypatch
):
    monkeypatch.delitem(JOBS, "start-check")
    finished(output=OUTPUT, check_budget=Decimal("0.01"))
    tick()
    assert Notification.objects.count() == 1
    together(start.start_next)
    assert StoredPage.objects.count() == 1 and spending.reserved(None) == 0


def test_a_saved_question_keeps_it_in_the_price_that_is_guarded(page, clock):
    form = {"name": "Brief", "query": "Quillfeather"}
    url = page.post("/questions/new/", form).url
    seen = hidden(page.get(url))
    page.post(f"{url}edit/", form | ticked("0.20"))
    assert budget_on(page.get(f"{url}edit/")) == "0.20"
    assert "went from $0.50 to $0.70" in page.post(url, seen).text
    page.post(url, hidden(page.get(url)))
    assert Run.objects.get().check_reserved == SavedQuestion.objects.get().check_budget


def test_a_table_previews_the_total_and_later_batches_carry_it(table, page, analyst, settle):
    preview = page.post("/tables/new/", ROWS | ticked("0.05"))
    assert "for about $1.10" in preview.text and "at most $0.10 for checking" in preview.text
    changed = page.post("/tables/new/", ROWS | ticked("0.50") | hidden(preview) | {"start": "all"})
    assert "went from $1.10 to $2.00" in changed.text
    url = table().get_absolute_url()
    assert spending.spent(analyst) == Decimal("1.10")
    settle()
    pay(page, f"{url}rows/new/", rows="Zephyrquay"), settle()
    pay(page, f"{url}refresh/"), settle()
    assert Check.objects.filter(asked_at=None).count() == Run.objects.count() == 6
    assert spending.spent(analyst) == 3 + spending.total(StoredPage.objects.all()) > 3


@pytest.mark.parametrize("ticks", [0, 2])
@pytest.mark.parametrize("how", ["untick", "raise", "stop"])
def test_changing_a_question_under_way(table, page, tick, settle, seltz, how, ticks):
    url = f"{table().get_absolute_url()}questions/{Question.objects.get().pk}/"
    tick(times=ticks)
    assert budget_on(page.get(url)) == "0.05"
    if how == "stop":
        page.post(f"/batches/{Batch.objects.get().pk}/stop/")
    else:
        page.post(url, hidden(page.get(url)) | (ticked("5") if how == "raise" else {}))
    settle()
    assert spending.reserved(None) == 0 and ("fetch" in seltz.calls) == (how == "raise")
    if how != "stop":
        budget = Decimal("0.05") if how == "raise" else 0
        assert [run.check_budget for run in Run.objects.all()] == [budget] * 2


def test_only_its_manager_changes_a_question(table, page, colleague):
    url = f"{table().get_absolute_url()}questions/{Question.objects.get().pk}/"
    page.force_login(colleague)
    assert page.post(url, ticked("9")).status_code == 403


def test_rows_share_pages_and_one_that_was_left_short_is_matched_again(
    table, page, tick, settle, seltz
):
    table("0.01"), tick(times=2)
    runs = list(Run.objects.all())
    for run in runs:
        seltz.edit(run.seltz_id, output=OUTPUT)
    settle()
    assert StoredPage.objects.count() == 2
    assert [verdicts(page, run)["revenue"] for run in runs] == ["found"] * 2


def test_a_page_that_failed_is_not_bought_again_for_the_next_row(table, tick, settle, seltz):
    table(), tick(times=2)
    first, second = Run.objects.all()
    Run.objects.filter(pk=second.pk).update(check_reserved=0)
    for run in (first, second):
        seltz.edit(run.seltz_id, output=OUTPUT)
    settle()
    assert StoredPage.objects.exclude(error="").count() == 1
    Run.objects.filter(pk=second.pk).update(check_reserved=BUDGET)  # As if it ended only now.
    settle()
    assert (Check.objects.count(), StoredPage.objects.count()) == (2, 3)


def test_a_batch_ends_while_its_checks_keep_outdating_its_rows(table, settle, monkeypatch):
    monkeypatch.delitem(JOBS, "announce-batch")
    rows = table().rows
    settle()
    rows.update(is_outdated=True)
    assert tables.ended().count() == 1


def test_a_schedule_prices_it_carries_it_and_can_drop_it(finished, page, tick, settle):
    run = finished("Quillfeather", check_budget=BUDGET)
    form = page.get(f"/runs/{run.id}/repeat/")
    assert budget_on(form) == "0.40" and "$27.38 a month" in form.text
    url = page.post(f"/runs/{run.id}/repeat/", RULE | hidden(form) | ticked("0.02")).url
    assert "Run now for $0.52" in page.get(url).text
    tick(DAY), settle()
    assert StoredPage.objects.filter(scope=Schedule.objects.get().runs.get().scope).count() == 2
    tick(DAY), tick()
    assert spending.reserved(None) == Decimal("0.02")
    page.post(f"{url}edit/", RULE | hidden(page.get(f"{url}edit/"))), settle()
    tick(DAY), settle()
    assert (Run.objects.count(), Check.objects.count()) == (4, 2)


@pytest.mark.parametrize(("form", "each"), [({}, "0.05"), (ticked("0.02"), "0.02")])
def test_the_amount_of_a_tables_schedule_stands_in_for_its_questions(
    table, page, tick, settle, form, each
):
    url = f"{table().get_absolute_url()}schedule/"
    settle()
    assert f"Run now for ${1 + 2 * Decimal(each)}" in page.post(url, RULE | form, follow=True).text
    tick(DAY), settle()
    checked = Run.objects.filter(batch__schedule__isnull=False).exclude(source_check=None)
    assert [run.check_budget for run in checked] == [Decimal(each)] * 2


def test_the_command(analyst, tmp_path, capsys, settle):
    (file := tmp_path / "rows.csv").write_text(ROWS["rows"])
    command = ("batch", str(file), "--query", ROWS["query"], "--user", "analyst", "--check-sources")
    with pytest.raises(CommandError, match="in dollars and cents"):
        call_command(*command, "lots")
    call_command(*command, "0.03"), settle()
    assert "$1.06. That includes at most $0.06" in capsys.readouterr().err
    assert Check.objects.count() == 2 and StoredPage.objects.count() <= 6
