"""Fill a database. It runs inside `seltzdash shell`, and prints the ids of what it made."""

import json

from django.db import connection, transaction
from django.utils import timezone

from benchmarks import copies
from benchmarks.copies import MARK
from benchmarks.measure import timed
from benchmarks.text import FLAT_SCHEMA, ROW_QUERY, SCHEMA, Writer, rows_file
from runs.core import lifecycle, submit
from runs.core.submit import RunRequest
from runs.evidence.jobs.count import count_next
from runs.models import Body, StoredPage, Team, User
from runs.research import drawing, indexing
from runs.results import result
from runs.seltz.envelope import Envelope
from runs.tables import actions, batches, jobs

CHUNK = 1000
BUILT_ROWS = 200


def _finish(run, output):
    envelope = {"id": f"seeded_{run.id}", "status": "completed", "stop_reason": "finished"}
    lifecycle.apply(run.id, Envelope.read(envelope | {"output": output}))


@transaction.atomic
def results(count, characters, values, with_pages=False):
    """Different runs that ended as real ones do, each a re-run of the one before."""
    Team.change(person_limit=None)
    writer, admin, runs = Writer(values), User.objects.get(username="admin"), [None]
    for _ in range(count):
        runs += submit.submit_all(admin, [RunRequest(writer.phrase(12), SCHEMA, "", runs[-1])])
        _finish(runs[-1], writer.output(characters, values))
        if with_pages:
            _store_pages(runs[-1], admin, writer)
    _index()
    while drawing.draw_next():  # Or the worker would, during the measurement.
        pass
    print(json.dumps([run.id for run in runs[1:]]))


def _store_pages(run, admin, writer):
    asked = {"asked_by": admin, "asked_at": timezone.now(), "fetched_at": timezone.now(), "cost": 0}
    for url in result.cited_urls(Body.objects.get(run=run).output):
        StoredPage.objects.create(
            scope=run.scope, run=run, url=url, text=writer.output(30_000)["text"], **asked
        )


def table(count, sources=8, report=3000):
    """A finished table of 20 columns. Each row cites `sources` pages of its own, in a report of
    `report` characters. Prints its id, and the milliseconds that building a row's cells took.

    A few rows are made as real ones are, and the rest are copies with other texts and addresses.
    """
    Team.change(person_limit=None)
    writer, admin = Writer(count), User.objects.get(username="admin")
    built = max(size for size in range(1, BUILT_ROWS + 1) if count % size == 0)
    lines = rows_file(built).decode().splitlines()
    lines[1:] = [line.replace(";", f" {MARK};", 1) + f" {MARK}" for line in lines[1:]]
    file = actions.File("rows.csv", "\n".join(lines).encode())
    made = batches.start(
        admin, actions.new_table(admin, "", file, RunRequest(ROW_QUERY, FLAT_SCHEMA))
    )
    _work()
    with transaction.atomic():
        for run in made.runs.all():
            _finish(run, writer.flat_output(report, sources, MARK))
    building = timed(_work) / built
    _index()
    while count_next():  # Or the worker would count every copy's pages during the measurement.
        pass
    jobs.announce_next()
    copies.multiply(made, count // built)
    _work()
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")
    print(json.dumps([made.table_id, building]))


def _index():
    while indexing.step():
        pass


def _work():
    while jobs.step():
        pass
