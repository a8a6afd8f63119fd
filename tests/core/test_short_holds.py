"""However large the work, one hold of the write lock does only a little of it."""

from contextlib import contextmanager

import pytest
from django.db import connection

from runs.core import cancel, release, slices, spending
from runs.evidence import checks
from runs.models import Run, SeltzHealth, Status, StoredPage
from runs.tables import batches, jobs, rebuild
from runs.worker import recovery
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
        if sql.startswith(('UPDATE "runs_run"', 'UPDATE "runs_batch"')):
            next(left)
        return execute(sql, *more)

    with pytest.raises(StopIteration), connection.execute_wrapper(crash):
        recovery.check_for_restore(SeltzHealth.load())
    tick(times=4)
    assert (seltz.started, release.held(Run.objects.all()).count()) == ([], ROWS)
