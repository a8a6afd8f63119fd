"""Slow pages, long lines, and what a stop, a kill or a failed write may cost."""

import json
import re
import signal
import threading
from contextlib import contextmanager, suppress
from datetime import timedelta
from decimal import Decimal

import pytest
from django.db import OperationalError, connection

from runs.core import spending
from runs.evidence import checks, waking
from runs.evidence.jobs import count, fetch, ledger, match
from runs.models import Batch, Check, Run, StoredPage, Wakeup
from runs.seltz import errors
from runs.tables import checking
from tests.conftest import fresh, together
from tests.support.forms import hidden
from tests.support.processes import ADMIN, Serve, Session, wait_until
from tests.support.queries import sql_sent
from tests.support.tables import numbered, start_batch
from tests.sync.test_waiting import restore

CENT = Decimal("0.01")
PROFILE = "quillfeather-robotics-profile"


def urls(name, number):
    return [f"https://{name}{n}.example/{PROFILE}" for n in range(number)]


def citing(addresses):
    sources = [{"id": n, "url": url} for n, url in enumerate(addresses, 1)]
    grounding = [{"field": "ceo", "citations": [{"source_id": s["id"]} for s in sources]}]
    output = {"text": "Report", "structured": {"ceo": "Odile Fenwhistle"}}
    return output | {"sources": sources, "grounding": grounding}


def verdict(run):
    return Check.objects.get(run=run).findings.get("ceo", {}).get("verdict")


def match_all():
    while match.match_next():
        pass


def paid():
    return spending.total(StoredPage.objects.all())


@pytest.fixture
def checked(finished, analyst):
    def checked(addresses, by=analyst):
        run = finished(output=citing(addresses))
        return run, lambda: checks.start(by, run, checks.estimate_for(run, checks.pages_of(run)))

    return checked


@pytest.fixture
def table(analyst, tick, seltz):
    def table(*cited):
        batch = start_batch(analyst, numbered(len(cited)))
        tick(times=3)
        runs = list(batch.runs.order_by("id"))
        for run, addresses in zip(runs, cited, strict=True):
            seltz.edit(run.seltz_id, output=citing(addresses))
        tick(6, times=4)
        return f"{batch.table.get_absolute_url()}check/", runs

    return table


@contextmanager
def in_a_thread(work, release):
    thread = threading.Thread(target=lambda: (work(), connection.close()))
    thread.start()
    try:
        yield
    finally:
        release.set()
        thread.join()


class Pace:
    """Pages named slow take a minute. The sandbox waits for `release` in place of that."""

    def __init__(self, seltz):
        self.release, self.waits = threading.Event(), []
        seltz.sandbox.pace, seltz.sandbox.sleep = self, self.sleep

    def page(self, url):
        return 60 if "slow" in url else 0

    def call(self):
        return 0

    def sleep(self, seconds):
        self.waits.append(seconds)
        if seconds == 60:
            self.release.wait(30)


@pytest.mark.django_db(transaction=True)
def test_a_slow_page_holds_up_only_the_rows_that_cite_it(table, checked, page, seltz):
    slow = urls("slow", 1)
    path, (first, second, third) = table(slow + urls("a", 2), urls("b", 2), slow)
    (small, start), pace = checked(urls("c", 8)), Pace(seltz)
    page.post(path), checking.take_in_next()
    with in_a_thread(fetch.fetch_all, pace.release):
        wait_until(lambda: 60 in pace.waits)
        start()
        wait_until(lambda: match_all() or verdict(small))
        assert [verdict(run) for run in (first, second, third)] == [None, "found", None]
        assert "2 of 3 pages are in" in page.get(first.get_absolute_url()).text
    match_all()
    assert verdict(first) == verdict(third) == "found"
    assert set(seltz.sandbox.billed.values()) == {1} and paid() == 13 * CENT


def test_people_take_turns_and_so_do_their_checks(checked, colleague, monkeypatch, seltz):
    monkeypatch.setattr(fetch, "MOST_CALLS", 1)
    starts = [checked(urls("a", 60)), checked(urls("b", 60)), checked(urls("c", 40), colleague)]
    order = []

    def note(handler):
        order.append(json.loads(handler.body)["urls"][0].removeprefix("https://")[0])
        handler.reply(*handler.answer())

    seltz.fail("fetch", *[note] * 8)
    for _, start in starts:
        start()
    fetch.fetch_all()
    assert len(order) == 8 and sorted(order[:4]) == list("abcc")


def test_matching_takes_turns_too(table, checked, page):
    (path, _), (small, start) = table(*[urls("a", 1)] * 4), checked(urls("b", 1))
    page.post(path), checking.take_in_next(), start(), fetch.fetch_all()
    match.match_next(), match.match_next()
    assert verdict(small) == "found"


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("failing", ["runs_storedpage", "runs_seltzhealth"])
def test_a_write_that_fails_after_the_reply_buys_nothing_again(checked, seltz, tick, failing):
    (run, start), failed = checked(urls("a", 3)), []

    def fail_once(execute, sql, *more):
        if seltz.sandbox.billed and sql.startswith(f'UPDATE "{failing}"') and not failed:
            failed.append(sql)
            raise OperationalError("The disk is full")
        return execute(sql, *more)

    start()
    with connection.execute_wrapper(fail_once), suppress(OperationalError):
        fetch.fetch_all()
    tick(100, times=2)
    assert failed and verdict(run) == "found"
    assert seltz.sandbox.billed.total() == 3 and paid() == 3 * CENT


def test_a_lost_reply_is_recorded_as_billed(checked, seltz, tick):
    checked(urls("a", 3))[1]()
    seltz.fail("fetch", "cut-after")
    tick(20, times=2)
    assert seltz.sandbox.billed.total() == 6 and paid() == 6 * CENT


def test_so_are_the_pages_that_a_killed_worker_had_out(checked, tick):
    run, start = checked([*urls("a", 2), "https://a.example/gone.pdf"])
    start()
    ledger.claim(ledger.due(), timedelta(seconds=40))
    tick(30)
    assert verdict(run) is None
    tick(11)
    assert verdict(run) == "found" and paid() == 5 * CENT


@pytest.mark.full
def test_stopping_serve_waits_for_a_fetch_and_begins_no_other(seltz, tmp_path):
    seltz.sandbox.seconds, release = 0, threading.Event()
    server = Serve(tmp_path, SELTZ_API_KEY="key", SELTZ_BASE_URL=seltz.url, **ADMIN)
    output, create = citing(urls("a", 200)), seltz.sandbox.create
    seltz.sandbox.create = lambda r: (run := create(r), seltz.edit(run["id"], output=output))[0]
    seltz.fail("fetch", *[lambda h: (release.wait(60), h.reply(*h.answer()))] * fetch.MOST_CALLS)
    try:
        session = Session(server.url)
        form = {"query": "Who", "check_sources": "on", "check_budget": "2"}
        link = session.send_form("/runs/new/", **form).headers["location"]
        wait_until(lambda: seltz.calls.count("fetch") == fetch.USUAL_CALLS)
        server.popen.send_signal(signal.SIGTERM)
        wait_until(lambda: "waiting up to" in server.log)
        release.set()
        assert (server.popen.wait(60), seltz.calls.count("fetch")) == (0, fetch.USUAL_CALLS)
        server.start()
        wait_until(lambda: 'data-evidence="found"' in session.get(link).text)
        assert seltz.sandbox.billed.total() == 200
    finally:
        release.set()
        server.stop()


def test_a_runs_live_page_ignores_other_work(checked, page, ask):
    (run, start), (_, start_other) = checked(urls("a", 21)), checked(urls("b", 1))
    start()
    stamp = re.search(r'id="refresher".*?data-seen="(.*?)"', page.get(run.get_absolute_url()).text)[
        1
    ]

    def status():
        headers = {"hx-request": "true", "x-seen": stamp}
        return page.get(run.get_absolute_url(), headers=headers).status_code

    start_other(), ask("Something else")
    assert status() == 204
    pages = ledger.claim(ledger.due().filter(run=run), timedelta(0))
    ledger.record(pages, {}, errors.InsufficientCredits("No credit"))
    assert status() == 200


def test_the_price_of_a_table_reads_no_answer(table, page):
    path, _ = table(urls("a", 3), urls("b", 4))
    with sql_sent() as queries:
        form = page.get(path)
        page.post(path, hidden(form))
    assert "for at most $0.07" in form.text and Batch.objects.last().reserved == 7 * CENT
    assert not [sql for sql in queries if "runs_body" in sql]


def test_answers_not_yet_counted_are_quoted_high_and_a_fall_is_no_obstacle(
    table, page, tick, monkeypatch
):
    monkeypatch.setattr(checking, "RUNS_AT_ONCE", 1)
    path, _ = table(urls("a", 3), urls("b", 4))
    Run.objects.update(unread_pages=None)
    assert "for at most $0.43" in (form := page.get(path)).text
    count.count_next()
    assert page.post(path, hidden(form)).status_code == 302
    tick(times=3)
    assert paid() == 7 * CENT and spending.reserved(None) == 0
    assert "nothing new to check" in page.get(path).text


def test_no_more_is_spent_than_was_shown(table, page, tick):
    path, _ = table(urls("a", 3), urls("b", 4))
    Run.objects.update(unread_pages=2)
    page.post(path), tick(times=3)
    assert paid() == 4 * CENT and "for at most $0.03" in page.get(path).text


@pytest.mark.django_db(transaction=True)
def test_a_table_is_taken_in_by_small_steps_and_buys_a_failing_page_once(
    table, page, tick, seltz, monkeypatch
):
    monkeypatch.setattr(checks, "PAGES_OF_A_STEP", 3)
    barred = ["https://a.example/barredgate-batteries-funding"]
    path, runs = table(barred + urls("a", 7), barred + urls("b", 1), urls("c", 2))
    page.post(path), checking.take_in_next(), fetch.fetch_all()
    assert StoredPage.objects.count() == 3
    together(checking.take_in_next), tick(times=3)
    assert StoredPage.objects.count() == len(seltz.sandbox.billed) == 11
    assert [verdict(run) for run in runs] == ["found"] * 3


@pytest.mark.parametrize("how", ["stop", "restore"])
def test_what_is_not_taken_in_is_dropped(table, page, tick, seltz, how):
    page.post(table(urls("a", 3))[0])
    restore() if how == "restore" else page.post(f"/batches/{Batch.objects.last().pk}/stop/")
    tick(times=3)
    assert "fetch" not in seltz.calls and spending.reserved(None) == 0


def test_a_retry_by_one_row_settles_another(table, page, tick, seltz):
    path, (first, second) = table(urls("a", 1), urls("a", 1))
    seltz.fail("fetch", "402")
    page.post(path), tick(times=3)
    assert verdict(first) == verdict(second) == "unavailable"
    page.post(f"/runs/{first.id}/check/"), tick(times=2)
    assert verdict(second) == "found"


def test_a_run_with_many_pages_is_started_in_parts(finished, page, tick, monkeypatch):
    monkeypatch.setattr(checks, "PAGES_OF_A_STEP", 2)
    monkeypatch.setattr(checks, "PAGES_OF_A_PRESS", 3)
    run = finished(output=citing(urls("a", 9)), check_budget=5 * CENT)
    tick(times=2)
    assert paid() == 5 * CENT and fresh(run).check_reserved == 0
    page.post(f"/runs/{run.id}/check/"), tick(times=2)
    assert paid() == 8 * CENT and "for $0.01" in page.get(run.get_absolute_url()).text


@pytest.mark.parametrize("retry", [(), ("402",)], ids=["fetched", "fails again"])
def test_a_page_that_many_rows_cite_wakes_them_a_few_at_a_time(
    table, page, tick, seltz, monkeypatch, retry
):
    path, runs = table(*[urls("a", 1)] * 7)
    seltz.fail("fetch", "402", *retry)
    page.post(path), tick(times=3)
    monkeypatch.setattr(waking, "CHECKS_AT_ONCE", 2)
    page.post(f"/runs/{runs[0].id}/check/")
    under_way = Check.objects.exclude(asked_at=None)
    assert under_way.count() == 2
    waking.wake_next(), waking.wake_next(), match_all()
    fetch.fetch_all()
    assert under_way.filter(waits_for=None).count() == 2
    match_all(), tick(times=3)
    assert {verdict(run) for run in runs} == {"unavailable" if retry else "found"}
    assert not under_way.exists() and not Wakeup.objects.exists()
