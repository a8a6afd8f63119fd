"""Fill a database. It runs inside `seltzdash shell`, and prints the ids of what it made."""

import functools
import json
import re
from datetime import timedelta

from django.db import connection, transaction
from django.utils import timezone

from benchmarks import copies
from benchmarks.copies import MARK
from benchmarks.measure import timed
from benchmarks.text import FLAT_SCHEMA, RARE, ROW_QUERY, SCHEMA, Writer, rows_file
from runs.core import lifecycle, submit
from runs.core.submit import RunRequest
from runs.models import Body, Run, Schema, StoredPage, Team, Transition, User
from runs.research import indexing
from runs.results import citations, fields, links, result
from runs.search import documents
from runs.seltz.envelope import Envelope
from runs.tables import actions, batches, jobs

CHUNK = 1000
BUILT_ROWS = 200


def history(count):
    """A year of runs by twelve people: a few KB each, and one in 500 of 200 KB."""
    writer = Writer(1)
    people = [*(User.objects.create_user(f"analyst{number}") for number in range(12)), None]
    year, now = timedelta(days=365), timezone.now()
    for first in range(0, count, CHUNK):
        rows = []
        for number in range(first, min(first + CHUNK, count)):
            size = 200_000 if number % 500 == 250 else int(writer.dice.lognormvariate(8.2, 0.5))
            output = writer.output(size, 20 if number % 3 == 0 else 0)
            output["text"] += f" {RARE}" if number % (count // 10) == 7 else ""
            query, owner = writer.phrase(14).capitalize() + "?", writer.dice.choice(people)
            status = writer.dice.choices(["completed", "failed", "cancelled"], [95, 4, 1])[0]
            rows.append(_run(now - year + year * number / count, query, owner, status, output))
        _store(rows)
    if connection.vendor == "postgresql":
        connection.cursor().execute("VACUUM ANALYZE")  # As autovacuum would have by now.
    print(json.dumps(list(Run.objects.order_by("id").values_list("id", flat=True))))


@functools.cache
def _schema_id():
    return Schema.of(SCHEMA).pk


def _run(moment, query, owner, status, output):
    reason = {"completed": "finished", "failed": "timeout"}.get(status, status)
    output, run_id = output if status == "completed" else {}, Run.id_at(moment)
    times = dict.fromkeys(("accepted_at", "started_at", "ended_at"), moment)
    run = Run(id=run_id, owner=owner, title=query[:200], status=status, stop_reason=reason, **times)
    run.seltz_id, run.cost, run.has_schema = f"seeded_{run_id}", 0.5, "structured" in output
    envelope = json.dumps({"id": run.seltz_id, "status": status, "output": output})
    body = Body(run=run, query=query, schema_id=_schema_id() if run.has_schema else None)
    body.reply = envelope
    return run, body, _document(run, body)


def _document(run, body):
    """As the worker would build it, but without parsing 100,000 reports."""
    data, output = fields.read(body.output), body.output
    report = re.sub(r"\*\*|## |(?<=\n)\n", "", citations.MARKER.sub("", output.text))
    values = [value.text for value in data.values] if data else []
    hosts = [links.host(source.url) for source in output.sources]
    return documents.of_run(run, [report, *values, body.query, *hosts])


@transaction.atomic
def _store(rows):
    runs = Run.objects.bulk_create(run for run, _, _ in rows)
    Body.objects.bulk_create(body for _, body, _ in rows)
    Transition.objects.bulk_create(
        Transition(run=run, status=status, at=run.ended_at)
        for run in runs
        for status in ("queued", "pending", "running", run.status)
    )
    documents.store(document for _, _, document in rows)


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
