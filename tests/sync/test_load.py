"""Many runs and a slow Seltz: what is downloaded, what goes first, and what is written at once."""

import threading
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from runs.core import cancel, lifecycle, release, slices
from runs.models import Attempt, Batch, Downtime, Lease, Notification, Run, SeltzHealth, Team, User
from runs.sync import cancel as cancelling
from runs.sync import listing, poll, queue, send
from runs.tables import batches, jobs
from runs.worker import leases
from tests.conftest import fresh
from tests.support.tables import numbered, start_batch
from tests.sync.test_waiting import restore

REPORT = 35_000


@pytest.fixture
def long_reports(seltz):
    create = seltz.sandbox.create

    def with_report(request):
        envelope = create(request)
        seltz.edit(envelope["id"], output={"text": "word " * (REPORT // 5)})
        return envelope

    seltz.sandbox.create = with_report


@pytest.fixture
def overlapping(settings):
    settings.SELTZ_CALLS_AT_ONCE = 4


def history(seltz, count):
    for number in range(count):
        seltz.sandbox.skew += 0.01
        seltz.start_elsewhere(f"Earlier {number} [sandbox: 0s]")


def queued_batch(owner, count, more=""):
    batch = start_batch(owner, numbered(count, more))
    while jobs.step():
        pass
    return batch


def downloaded(seltz, work):
    seltz.sent.clear()
    work()
    return sum(seltz.sent)


def after(barrier):
    return lambda handler: (barrier.wait(20), handler.reply(*handler.answer()))


def test_a_batch_downloads_little_more_than_its_results(analyst, tick, seltz, long_reports):
    history(seltz, 12)
    tick(31, times=6)
    seconds = [150, *(20 + number * 37 % 60 for number in range(25))]
    rows = "A\n" + "".join(f"Firm {n} [sandbox: {s}s]\n" for n, s in enumerate(seconds))
    batch = start_batch(analyst, rows)
    size = downloaded(seltz, lambda: tick(4, times=45))
    assert batch.runs.filter(status="completed").count() == 26
    assert size < 5 * 26 * REPORT


def test_many_rows_share_an_allowance_and_a_question_does_not(analyst, ask, tick, seltz):
    Team.change(batch_concurrency=60)
    queued_batch(analyst, 60, " [sandbox: 999s]" + " padding" * 400)
    run = ask("[sandbox: 999s]")
    tick(times=3)
    assert downloaded(seltz, lambda: tick(times=15)) < 30 * 60 * poll.BYTES_PER_ROW * 1.5
    seltz.edit(fresh(run).seltz_id, ends=0)
    tick()
    assert fresh(run).status == "completed"


def test_an_idle_dashboard_reads_one_run(tick, seltz, long_reports):
    history(seltz, 30)
    seltz.sandbox.sql("UPDATE sandbox_run SET created = (SELECT MIN(created) FROM sandbox_run)")
    tick(31, times=7)
    assert downloaded(seltz, lambda: tick(10, times=30)) < 300 * 2000
    new = seltz.start_elsewhere("New")
    tick(31)
    assert Run.objects.filter(seltz_id=new).exists()


def test_a_short_look_knows_as_much_as_a_whole_one(ask, tick, seltz, long_reports):
    history(seltz, 12)
    tick(31, times=7)
    for number in range(3):
        ask(f"Question {number}")
        assert downloaded(seltz, tick) < 3 * REPORT
    listing.look()
    since = SeltzHealth.load().synced_since
    listing.sync_page(listing.TOP)
    assert since and SeltzHealth.load().synced_since == since


def test_a_twin_below_a_short_look_is_not_adopted(ask, tick, seltz):
    history(seltz, 12)
    tick()
    twin = seltz.start_elsewhere("Same question")
    history(seltz, 3)
    seltz.fail("create", "cut-before")
    run = ask("Same question")
    tick(3), tick(10, times=9)
    assert Run.objects.get(seltz_id=twin).owner is None
    assert fresh(run).seltz_id == seltz.started[-1] != twin


def test_a_run_in_doubt_does_not_download_the_listing_again_and_again(
    ask, tick, seltz, long_reports
):
    history(seltz, 30)
    tick(31, times=7)
    seltz.fail("create", "cut-before")
    ask()
    assert downloaded(seltz, lambda: tick(3, times=15)) < 20 * REPORT


def test_creates_overlap_and_keep_to_the_batchs_room(analyst, seltz, overlapping):
    Team.change(batch_concurrency=6)
    queued_batch(analyst, 9)
    seltz.fail("create", *[after(threading.Barrier(4))] * 4)
    send.send_all()
    assert len(seltz.started) == poll.outstanding().count() == 6
    assert not Attempt.objects.exists()


def test_a_create_that_hangs_delays_no_other(ask, seltz, overlapping):
    for number in range(9):
        ask(f"Question {number}")
    both = after(threading.Barrier(2))
    seltz.fail("create", both, *[""] * 7, both)
    send.send_all()
    assert poll.outstanding().count() == 9


def test_replies_are_recorded_though_one_crashes_the_sender(ask, seltz, overlapping, monkeypatch):
    runs = [ask(f"Question {number}") for number in range(3)]
    seltz.fail("create", *[after(threading.Barrier(3))] * 3)
    record = send._record_start
    monkeypatch.setattr(
        send, "_record_start", lambda run, reply: 1 / 0 if run == runs[0] else record(run, reply)
    )
    with pytest.raises(ZeroDivisionError):
        send.send_all()
    assert [fresh(run).status for run in runs] == ["queued", "pending", "pending"]


def test_calls_that_fail_together_make_one_short_pause(ask, seltz, settings):
    settings.SELTZ_CALLS_AT_ONCE, barrier = 8, threading.Barrier(8)
    for number in range(8):
        ask(f"Question {number}")
    seltz.fail("create", *[lambda h: (barrier.wait(20), h.reply(500, ""))] * 8)
    send.send_all()
    assert SeltzHealth.load().paused_until < timezone.now() + timedelta(seconds=5)


def test_a_stopping_worker_records_what_it_began_and_begins_no_more(ask, seltz, overlapping):
    for number in range(9):
        ask(f"Question {number}")
    leases.run("send", is_stopping=Attempt.objects.exists)
    leases.run("send", is_stopping=lambda: True)
    assert len(seltz.started) == poll.outstanding().count() > 0
    assert not Attempt.objects.exists()


def test_a_long_job_keeps_its_lease(ask, seltz, clock):
    for number in range(4):
        ask(f"Question {number}")
    is_held = []

    def is_stopping():
        is_held.append(Lease.objects.get(name="send").until > timezone.now())
        clock.shift(10 if "create" in seltz.calls[-1:] else 0)
        return False

    leases.run("send", is_stopping)
    assert len(seltz.started) == 4 and all(is_held)


def test_one_cancel_goes_before_a_batchs(analyst, ask, tick, seltz):
    run, batch = ask("[sandbox: 999s]"), queued_batch(analyst, 6, " [sandbox: 999s]")
    tick()
    cancel.cancel(run.id, analyst)
    batches.stop(analyst, batch, cancel_under_way=True)
    cancelling.send_all(goes_on=lambda: "cancel" not in seltz.calls)
    assert run not in cancelling.due() and fresh(run).cancel_due_at is None
    assert cancelling.due().count() >= 5


@pytest.mark.parametrize("is_held", [False, True])
def test_choosing_the_next_run_does_not_read_the_queue(analyst, is_held):
    def instructions(count):
        queued_batch(analyst, count)
        Run.objects.update(held_because="waited" if is_held else "")
        counted = []
        connection.connection.set_progress_handler(lambda: counted.append(1), 1)
        assert bool(queue.next_run()) != is_held
        connection.connection.set_progress_handler(None, 1)
        return len(counted)

    assert instructions(2) + 200 > instructions(150)


# Only SQLite can count its instructions.
test_choosing_the_next_run_does_not_read_the_queue.__test__ = connection.vendor == "sqlite"


@pytest.fixture
def updates(monkeypatch):
    """How many runs each update changed, with slices of three."""
    counts, update = [], lifecycle.update
    monkeypatch.setattr(slices, "SIZE", 3)

    def counting(runs, **values):
        counts.append(update(runs, **values))
        return counts[-1]

    monkeypatch.setattr(lifecycle, "update", counting)
    return counts


def test_a_batch_is_held_and_released_in_slices(analyst, admin_user, tick, seltz, updates):
    batch = queued_batch(analyst, 10)
    User.objects.filter(pk=analyst.pk).update(is_active=False)
    tick()
    assert (release.held(batch.runs.all()).count(), Notification.objects.count()) == (10, 1)
    batches.resume(admin_user, batch)
    assert release.held(batch.runs.all()).count() == 7
    tick(times=2)
    assert (len(seltz.started), max(updates)) == (10, 3)
    assert not release.unfinished().exists()


def test_a_restore_ends_a_release_that_was_under_way(analyst, tick, seltz, updates):
    tick()
    batch = queued_batch(analyst, 10)
    batch.runs.update(held_because="waited")
    batches.resume(analyst, batch)
    restore()
    tick(times=3)
    assert (seltz.started, Batch.objects.get().released_by) == ([], None)
    assert not Downtime.objects.exists()
    assert Notification.objects.filter(title__startswith="Held").count() == 1
