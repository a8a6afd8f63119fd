"""The database's side of a long queue. It runs inside `seltzdash shell`, and prints JSON."""

import json
import statistics
import time

from django.db import connection, transaction
from django.utils import timezone

from benchmarks.measure import timed
from benchmarks.text import FLAT_SCHEMA, ROW_QUERY, rows_file
from runs.core import release, submit
from runs.core.submit import RunRequest
from runs.models import Answer, Batch, OutdatedDocument, Row, Run, Team, User
from runs.sync import downtime, holds, listing, queue
from runs.tables import actions, batches, jobs
from runs.worker import recovery, tick


def start(count, at_once=None, more=""):
    """A batch, as the page starts it. Prints its address."""
    Team.change(person_limit=None, **({"batch_concurrency": at_once} if at_once else {}))
    admin, file = User.objects.get(username="admin"), actions.File("rows.csv", rows_file(count))
    asked = RunRequest(ROW_QUERY + more, FLAT_SCHEMA)
    batch = batches.start(admin, actions.new_table(admin, "", file, asked))
    print(json.dumps(batch.get_absolute_url()))


def queued(count):
    """A batch whose runs are all made. Its later rows are bare, which is much quicker."""
    start(100)
    while jobs.step():
        pass
    batch = Batch.objects.latest("id")
    for first in range(100, count, 1000):
        numbers = range(first, min(first + 1000, count))
        asks = [RunRequest(f"Who runs firm {number}?", FLAT_SCHEMA) for number in numbers]
        with transaction.atomic():
            runs = submit.submit_reserved(batch.owner, asks, batch=batch)
            rows = Row.objects.bulk_create(Row(table=batch.table, inputs={}) for _ in runs)
            Answer.objects.bulk_create(
                Answer(row=row, question_key=1, batch=batch, run=run)
                for row, run in zip(rows, runs, strict=True)
            )
    Row.objects.update(is_outdated=False)
    OutdatedDocument.objects.all().delete()
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")  # As autovacuum would have by now.


def longest_transaction(work):
    """In milliseconds. Each one here holds the write lock."""
    switch, moments = connection.set_autocommit, []

    def watched(*args, **options):
        moments.append(time.perf_counter())
        switch(*args, **options)

    connection.set_autocommit = watched
    try:
        work()
    finally:
        del connection.set_autocommit
    return max(end - began for began, end in zip(moments[::2], moments[1::2], strict=True)) * 1000


def costs():
    batch, figures = Batch.objects.latest("id"), {}

    def typical(work):
        return statistics.median(timed(work) for _ in range(15))

    def release_all():
        batches.resume(batch.owner, batch)
        while release.continue_next():
            pass

    figures["a tick"] = typical(lambda: list(tick.due_jobs()))
    figures["choosing the next run"] = typical(queue.next_run)
    User.objects.update(is_active=False)
    figures["longest write lock, holding them"] = longest_transaction(
        lambda: holds.hold_if_needed(queue.next_run())
    )
    User.objects.update(is_active=True)
    assert queue.next_run() is None
    Row.objects.update(is_outdated=False)
    figures["a tick while they are held"] = typical(lambda: list(tick.due_jobs()))
    figures["longest write lock, releasing them"] = longest_transaction(release_all)
    assert not release.held(Run.objects.all()).exists()
    Row.objects.update(is_outdated=False)
    figures["longest write lock, noticing a downtime"] = longest_transaction(
        lambda: recovery.after_silence(timezone.now())
    )
    figures["longest write lock, storing a page of 100 reports"] = longest_transaction(
        lambda: listing.sync_page(listing.FULL_PAGE)
    )
    figures["longest write lock, ending the downtime"] = longest_transaction(
        lambda: downtime.close(timezone.now())
    )
    assert queue.next_run()
    print(json.dumps(figures))
