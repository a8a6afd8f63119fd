"""However large the work, one hold of the write lock does only a little of it."""

import re
from contextlib import contextmanager, nullcontext
from decimal import Decimal

import pytest
from django.db import connection

from runs.core import cancel, lock, permissions, release, slices, spending
from runs.core.submit import RunRequest
from runs.evidence import checks
from runs.evidence.jobs import start
from runs.models import (
    Project,
    Row,
    Run,
    SavedQuestion,
    Schedule,
    SeltzHealth,
    Slice,
    Status,
    StoredPage,
    Team,
    User,
)
from runs.projects import organising
from runs.research import threads
from runs.tables import actions, batches, catch_up, editing, jobs, rebuild
from runs.worker import recovery
from tests.projects.test_projects import WRAPPED
from tests.support.forms import hidden
from tests.support.tables import numbered, start_batch
from tests.sync.test_waiting import restore

ROWS, AT_ONCE = 12, 3


@pytest.fixture(autouse=True)
def small_slices(monkeypatch):
    monkeypatch.setattr(slices, "SIZE", AT_ONCE)
    monkeypatch.setattr(rebuild, "ROWS_AT_ONCE", AT_ONCE)
    monkeypatch.setattr(batches, "SLICE_SIZE", AT_ONCE)


@contextmanager
def updated_by_hold(table):
    """Gives a list that gets, for each hold, how many rows of the table it updated."""
    counts = []

    def watch(execute, sql, values, many, context):
        result = execute(sql, values, many, context)
        if sql.startswith("SELECT") and 'FROM "runs_revision"' in sql:  # Taking the lock.
            counts.append(0)
        elif sql.startswith(f'UPDATE "{table}"'):
            counts[-1] = counts[-1] + context["cursor"].rowcount
        return result

    with connection.execute_wrapper(watch):
        yield counts


def work():
    while jobs.step():
        pass


@pytest.fixture
def batch(analyst, tick):
    """Its runs are all made, and none is sent."""
    tick()
    batch = start_batch(analyst, numbered(ROWS))
    work()
    return batch


def test_cancelling_many_runs(batch, analyst):
    with updated_by_hold("runs_run") as counts:
        assert cancel.cancel_all(Run.objects.all(), analyst) == ROWS
    assert max(counts) == 2 * AT_ONCE  # Each is asked to stop, and then ended.
    assert set(Run.objects.values_list("status", flat=True)) == {Status.CANCELLED}


def test_a_restore(batch, analyst):
    run = batch.runs.first()
    urls = [f"https://a.example/{number}" for number in range(ROWS)]
    checks.start(analyst, run, checks.Estimate(run.scope, run.id, urls))
    restore()
    with (
        updated_by_hold("runs_run") as runs,
        updated_by_hold("runs_storedpage") as pages,
    ):
        recovery.check_for_restore(SeltzHealth.load())
    assert (max(runs), max(pages)) == (AT_ONCE, 2 * AT_ONCE)
    assert release.held(Run.objects.all()).count() == ROWS
    assert spending.total(StoredPage.objects.all()) == 0


@pytest.mark.parametrize("updates", [1, 4, 7, 10])
def test_a_restore_that_a_crash_cut_short_sends_nothing(analyst, tick, seltz, updates):
    tick()
    start_batch(analyst, numbered(ROWS))
    jobs.step(), restore()
    left = iter(range(updates))

    def crash(execute, sql, *more):
        if lock.is_held() and sql.startswith(('UPDATE "runs_run"', 'UPDATE "runs_batch"')):
            next(left)
        return execute(sql, *more)

    with pytest.raises(StopIteration), connection.execute_wrapper(crash):
        recovery.check_for_restore(SeltzHealth.load())
    tick(times=4)
    assert (seltz.started, release.held(Run.objects.all()).count()) == ([], ROWS)


@pytest.fixture
def private(analyst):
    project = Project.objects.create(name="Hushhush", owner=analyst, is_private=True, budget=100)
    project.members.add(analyst)
    return project


def catch_up_fully():
    while catch_up.step():
        pass


def test_a_table_moves_in_slices_and_is_private_from_the_first(
    batch, analyst, colleague, private, client, tick
):
    tick(6, times=4)
    last = batch.runs.latest("id")
    checks.start(analyst, last, checks.Estimate(last.scope, last.id, ["https://a.example/"]))
    client.force_login(colleague)
    assert client.get(last.get_absolute_url()).status_code == 200
    listings = [f"/runs/?{words}table={batch.table_id}" for words in ("", "q=Firm&")]
    assert all(last.get_absolute_url() in client.get(path).text for path in listings)
    with updated_by_hold("runs_run") as counts:
        organising.move(analyst, [batch.table], private)
        Run.objects.filter(pk=last.pk).update(project=None)  # Whichever slice it was in.
        assert Run.objects.filter(project=None).count() >= ROWS - AT_ONCE
        outsider = User.objects.get(pk=colleague.pk)
        assert not (permissions.runs(outsider) or permissions.stored_pages(outsider))
        assert client.get(last.get_absolute_url()).status_code == 404
        assert not any(last.get_absolute_url() in client.get(path).text for path in listings)
        assert permissions.runs(analyst).count() == ROWS
        counts.clear()
        catch_up_fully()
    assert max(counts) == AT_ONCE and not Run.objects.exclude(project=private)


def test_what_follows_from_a_run_that_has_yet_to_move_is_private(batch, analyst, private):
    organising.move(analyst, [batch.table], private)
    lagging = batch.runs.filter(project=None).first()
    assert threads.follow_up(analyst, lagging, RunRequest("And?"), "And?", "").project == private


def test_a_move_that_overtakes_another_ends_where_the_table_is(batch, analyst, private):
    organising.move(analyst, [batch.table], private)
    catch_up.step()
    organising.move(analyst, [batch.table], None)
    catch_up_fully()
    assert Run.objects.filter(project=None).count() == ROWS


@pytest.mark.parametrize("how", ["untick", "stop"])
def test_checks_are_called_off_in_slices_and_none_starts_meanwhile(analyst, how):
    asked = RunRequest("{A}", check_budget=Decimal("0.10"))
    file = actions.File("rows.csv", numbered(ROWS).encode())
    batch = batches.start(analyst, actions.new_table(analyst, "", file, asked))
    work()
    Run.objects.update(status=Status.COMPLETED)
    assert start.due().count() == ROWS
    with updated_by_hold("runs_run") as counts:
        if how == "stop":
            batches.stop(analyst, batch, cancel_under_way=False)
        else:
            editing.set_check_budget(analyst, batch.table.questions.get(), Decimal(0))
        assert spending.reserved(None) and not start.due()
        catch_up_fully()
    assert max(counts) == AT_ONCE and spending.reserved(None) == 0


def test_renaming_a_column_that_many_rows_lack(analyst, monkeypatch):
    table = start_batch(analyst, "A,B\n" + "x,\n" * ROWS + "y,z", "{A} {B}").table
    work()
    monkeypatch.setattr(rebuild, "MARKS_AT_ONCE", AT_ONCE)
    editing.rename_column(analyst, table.columns.get(name="B"), "City")
    assert Row.objects.filter(is_outdated=True).count() == AT_ONCE
    work()
    assert table.rows.filter(cells__status="Skipped: no City").count() == ROWS


def test_a_tables_rows_are_packed_before_the_lock_is_taken(page, batch, tick, monkeypatch):
    tick(6, times=4)
    url, pack, was_held = batch.table.get_absolute_url(), Slice.pack, []
    monkeypatch.setattr(Slice, "pack", lambda items: was_held.append(lock.is_held()) or pack(items))
    page.post(f"{url}schedule/", {"every": "daily", "at": "08:00", "time_zone": "UTC"})
    for refresh in (
        lambda: page.post(f"{url}refresh/", hidden(page.get(f"{url}refresh/")) | {"start": "all"}),
        lambda: page.post(f"/schedules/{Schedule.objects.get().pk}/run/"),
        lambda: tick(86_400),
    ):
        was_held.clear(), refresh(), tick(6, times=6)
        assert was_held == [False] * (ROWS // AT_ONCE)


def test_no_way_to_spend_adds_up_the_month_under_the_lock(page, analyst, private, finished, tick):
    Team.change(team_limit=1000)
    run = finished(project=private)
    page.post(f"/runs/{run.id}/check/")
    other = finished(project=private)
    table = start_batch(analyst, "A\nQuillfeather", schema=WRAPPED).table
    organising.move(analyst, [table], private)
    page.post(f"/runs/{run.id}/repeat/", {"every": "daily", "at": "08:00", "time_zone": "UTC"})
    saved = SavedQuestion.objects.create(name="n", query="q", owner=analyst, project=private)
    tick(6, times=4)
    url, whole_sums = table.get_absolute_url(), []

    def watch(execute, sql, *more):
        if lock.is_held() and re.search(r'SUM\("\w+"."cost"\)', sql) and '"id" IN' not in sql:
            whole_sums.append(sql)
        return execute(sql, *more)

    for path, form in {
        "/runs/new/": {"query": "q", "project": private.pk},
        f"/runs/{run.id}/follow-up/": {"query": "And?"},
        f"/runs/{other.id}/check/": {},
        saved.get_absolute_url(): {"project": private.pk, "token": "1"},
        f"/schedules/{Schedule.objects.get().pk}/run/": {},
        f"{url}refresh/": hidden(page.get(f"{url}refresh/")) | {"start": "all"},
        f"{url}check/": {},
    }.items():
        before = spending.spent(None)
        with connection.execute_wrapper(watch):
            page.post(path, form)
        assert (path, whole_sums, spending.spent(None) > before) == (path, [], True)
        tick(6, times=4)


def test_what_is_spent_after_the_month_was_added_up_still_counts(ask, analyst, private):
    ask(effort="max", project=private)
    meanwhile = User.objects.get(pk=analyst.pk)
    left = private.budget - 2 * spending.price("max")
    for cost in (left, left + Decimal("0.01")):
        Run.objects.exclude(pk=Run.objects.earliest("id").pk).update(cost=0)
        spending.read_ahead(analyst, private)
        ask(effort="max", project=private, by=meanwhile)
        with nullcontext() if cost == left else pytest.raises(spending.OverLimit):
            spending.require_room(analyst, cost, private)
