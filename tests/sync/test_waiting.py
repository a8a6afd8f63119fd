"""Queued runs that cannot go at once: they go when they can, or a person is asked."""

import re

import pytest

from runs.models import Notification, Run, Schedule, SeltzHealth, StoredPage, Team, User
from tests.conftest import fresh
from tests.support.forms import hidden
from tests.support.processes import free_port
from tests.support.tables import numbered, start_batch

DAY = 86400


def banner(page):
    return "".join(re.findall(r'data-problem="(\w+)"', page.get("/notifications/header/").text))


def restore():
    SeltzHealth.change(database_identity="that of the database which was backed up")


def test_runs_from_an_outage_wait_for_credit_and_go_once(ask, tick, seltz, settings, page):
    settings.SELTZ_BASE_URL = f"http://127.0.0.1:{free_port()}"
    runs = [ask(f"Question {number}") for number in range(3)]
    tick(20, times=3)
    settings.SELTZ_BASE_URL = seltz.url
    seltz.fail("create", *["402"] * 999)
    tick(20, times=15)
    assert {fresh(run).status for run in runs} == {"queued"} and banner(page) == "credit"
    text = page.get(runs[0].get_absolute_url()).text
    assert "Waiting for credit" in text and "Last checked" not in text
    seltz.script.clear()
    tick(10, times=6)
    assert sorted(seltz.started) == sorted(fresh(run).seltz_id for run in runs)
    assert banner(page) == ""


def test_the_credit_banner_clears_when_nothing_is_refused_any_more(finished, tick, page):
    page.post(f"/runs/{finished('[sandbox: 402]').id}/cancel/")
    assert banner(page) == "credit"
    tick(20, times=7)
    assert banner(page) == ""


def test_after_a_day_of_waiting_the_owner_is_asked(ask, tick, seltz, page, colleague):
    seltz.fail("create", *["402"] * 999)
    run = ask()
    tick(times=2)
    seltz.script.clear()
    tick(DAY), tick(times=3)
    assert seltz.started == [] and Notification.objects.get().title.startswith("Held")
    assert "waited for more than a day" in page.get(run.get_absolute_url()).text
    page.force_login(colleague)
    assert page.post(f"/runs/{run.id}/release/").status_code == 403
    page.force_login(run.owner)
    page.post(f"/runs/{run.id}/release/"), page.post(f"/runs/{run.id}/release/")
    tick(times=3)
    assert seltz.started == [fresh(run).seltz_id]


def test_a_batch_that_takes_days_is_not_held_while_it_moves(analyst, tick, seltz):
    Team.change(batch_concurrency=1)
    start_batch(analyst, numbered(4))
    for _ in range(4):
        tick(times=2), tick(DAY * 0.6)
    assert len(seltz.started) == 4


def test_a_deactivated_persons_rows_wait_for_an_admin(analyst, tick, seltz, admin_client):
    Team.change(batch_concurrency=2)
    batch = start_batch(analyst, numbered(5))
    tick(times=2)
    User.objects.filter(pk=analyst.pk).update(is_active=False)
    tick(6, times=6)
    assert len(seltz.started) == 2 and Notification.objects.get().user.is_admin
    assert "Send the 3 held for $1.50" in admin_client.get(batch.table.get_absolute_url()).text
    admin_client.post(f"{batch.get_absolute_url()}resume/")
    tick(6, times=6)
    assert len(seltz.started) == 5


def test_after_a_restore_older_work_is_adopted_or_held(ask, tick, seltz, page):
    tick()
    sent_since, cancelled_since = ask("Sent since"), ask("Cancelled since")
    seltz.start_elsewhere("Sent since")
    restore()
    tick(times=2)
    newer = ask("Asked after the restore")
    tick(6, times=4)
    assert seltz.started == [fresh(sent_since).seltz_id, fresh(newer).seltz_id]
    assert Notification.objects.get(title__startswith="Held").title == "Held: Cancelled since"
    assert "backup that has been restored" in page.get(cancelled_since.get_absolute_url()).text


@pytest.mark.parametrize("is_noticed", [True, False])
def test_a_slot_that_fired_since_the_backup_is_adopted(
    finished, page, tick, seltz, clock, is_noticed
):
    origin = finished()
    page.post(f"/runs/{origin.id}/repeat/", {"every": "daily", "at": "09:00", "time_zone": "UTC"})
    clock.shift(DAY)
    fired = seltz.start_elsewhere(origin.body.query)
    if is_noticed:
        restore()
    tick(6, times=4)
    assert Schedule.objects.get().runs.get().seltz_id == fired
    assert (len(seltz.started), Run.objects.count()) == (2, 2)


def test_a_new_key_of_the_same_organisation_settles_what_is_in_doubt(
    finished, ask, tick, seltz, settings
):
    finished()
    seltz.fail("create", "500-before")
    run = ask("In doubt")
    tick()
    settings.SELTZ_API_KEY = "a-new-key"
    tick(20, times=5)
    assert seltz.started[1:] == [fresh(run).seltz_id]


@pytest.mark.parametrize(
    ("action", "status", "started"),
    [("resend", "completed", 1), ("give-up", "unconfirmed", 0), ("old key", "completed", 1)],
)
def test_under_an_unrelated_key_an_admin_decides(
    ask, tick, seltz, settings, page, admin_client, action, status, started
):
    seltz.fail("create", "500-before")
    run, old_key = ask(), settings.SELTZ_API_KEY
    tick()
    settings.SELTZ_API_KEY = "another-organisation"
    seltz.start_elsewhere("Theirs, and soon imported")
    tick(20, times=5), tick(7200)
    assert "may be another organisation’s" in page.get(run.get_absolute_url()).text
    assert Notification.objects.get().user.is_admin
    assert page.post(f"/runs/{run.id}/resend/").status_code == 403
    if action == "old key":
        settings.SELTZ_API_KEY = old_key
    for _ in range(2):
        admin_client.post(f"/runs/{run.id}/{action}/")
    tick(6, times=5)
    assert (fresh(run).status, len(seltz.started) - 1) == (status, started)


def test_creates_that_keep_failing_raise_a_banner(ask, tick, seltz, page):
    seltz.fail("create", "500-before", "500-before")
    ask()
    tick(20, times=6)
    assert banner(page) == "create"
    tick(20, times=4)
    assert (banner(page), len(seltz.started)) == ("", 1)


def test_a_429_from_fetch_holds_up_no_research(finished, ask, tick, seltz, page):
    seltz.fail("fetch", lambda h: h.reply(429, "", **{"retry-after": "600"}))
    page.post(f"/runs/{finished().id}/check/")
    tick()
    run = ask("Meanwhile")
    tick(6, times=4)
    assert (fresh(run).status, banner(page)) == ("completed", "")


def test_an_edit_of_a_waiting_run_that_has_gone_since_spends_nothing(ask, tick, seltz, page):
    seltz.fail("create", "402")
    run = ask()
    tick()
    form = hidden(page.get(f"/runs/new/?from={run.id}")) | {"query": "Edited", "previous": run.id}
    tick(20, times=3)
    assert "went from waiting to be sent to sent" in page.post("/runs/new/", form).text
    assert Run.objects.count() == 1


@pytest.fixture
def waiting_slot(finished, page, tick, seltz):
    rule = {"every": "daily", "at": "09:00", "time_zone": "UTC"}
    url = page.post(f"/runs/{finished().id}/repeat/", rule).url
    seltz.fail("create", *["402"] * 99)
    tick(DAY * 0.9), tick(times=3)
    seltz.script.clear()
    return url


@pytest.mark.parametrize("action", ["pause", "delete"])
def test_a_schedule_takes_its_waiting_run_with_it(waiting_slot, page, tick, seltz, action):
    page.post(f"{waiting_slot}{action}/")
    tick(20, times=5)
    assert len(seltz.started) == 1


def test_a_held_run_gives_way_to_the_next_slot(waiting_slot, tick):
    restore()
    tick(times=3), tick(DAY), tick(6, times=4)
    assert [run.status for run in Schedule.objects.get().runs.order_by("id")] == [
        "cancelled",
        "completed",
    ]


def test_a_hold_is_told_once(ask, tick, analyst, admin_user, webhook):
    User.objects.create_superuser("second")
    tick(), ask()
    User.objects.filter(pk=analyst.pk).update(is_active=False)
    restore()
    tick(times=3), tick(3600), tick(times=3)
    assert (Notification.objects.count(), len(webhook.received)) == (2, 1)


@pytest.mark.parametrize("cause", ["restore", "deactivation"])
def test_pages_that_nobody_stands_behind_are_not_fetched(finished, page, tick, seltz, cause):
    page.post(f"/runs/{finished().id}/check/")
    restore() if cause == "restore" else User.objects.update(is_active=False)
    tick(times=3)
    assert "fetch" not in seltz.calls and {page.cost for page in StoredPage.objects.all()} == {0}


def test_an_old_backup_with_no_identity_counts_as_restored(ask, tick, seltz):
    tick(), ask()
    SeltzHealth.change(database_identity="")
    tick(7200), tick(times=3)
    assert seltz.started == [] and Run.objects.get().is_held


def test_a_question_that_waits_for_an_identical_one_says_so(ask, tick, seltz, page):
    seltz.fail("create", "500-before")
    first, second = ask(), ask()
    tick()
    assert f'{first.get_absolute_url()}">an identical' in page.get(second.get_absolute_url()).text
