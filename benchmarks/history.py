"""A year of a team's runs. It runs inside `seltzdash shell`, and prints their ids."""

import json
import re
from datetime import timedelta
from typing import NamedTuple

from django.db import connection, transaction
from django.utils import timezone

from benchmarks.text import RARE, SCHEMA, Writer
from runs.models import Body, Project, Run, Schema, SearchDocument, Transition, User
from runs.results import citations, fields, links
from runs.search import documents, words
from runs.seltz.envelope import Envelope
from tests.support.processes import PASSWORD

CHUNK = 1000
RESULTS = 5000  # Writing and stemming 100,000 would take most of the benchmark's time.
REASONS = {"completed": "finished", "failed": "timeout", "cancelled": "cancelled"}


class Result(NamedTuple):
    output: str
    has_data: bool
    text: str
    words: str


def seed(count):
    """By twelve people, in eight projects or none. The first person is in one of the two private
    projects, so an eighth of the work is hidden from them."""
    writer, year, now = Writer(1), timedelta(days=365), timezone.now()
    dice, schema = writer.dice, Schema.of(SCHEMA)
    people = [
        User.objects.create_user(f"analyst{n}", password=None if n else PASSWORD) for n in range(12)
    ]
    projects = [
        Project.objects.create(name=f"Client {n}", owner=people[n], is_private=n < 2)
        for n in range(8)
    ]
    projects[0].members.add(people[0])
    results = [_result(writer, number) for number in range(min(count, RESULTS))]
    # Gathering the index's entries first makes filling it several times quicker.
    _in_postgresql("ALTER INDEX runs_search_words SET (fastupdate, gin_pending_list_limit = 99000)")
    _in_postgresql("SET work_mem = '500MB'")
    for first in range(0, count, CHUNK):
        rows = []
        for number in range(first, min(first + CHUNK, count)):
            moment = now - year + year * number / count
            run = Run(id=Run.id_at(moment), accepted_at=moment, started_at=moment, ended_at=moment)
            is_rare = number % (count // 10) == 7
            run.status = "completed" if is_rare else dice.choices([*REASONS], [95, 4, 1])[0]
            run.stop_reason, run.seltz_id, run.cost = REASONS[run.status], f"seeded_{run.id}", 0.5
            run.owner = dice.choice([*people, None])
            run.project = dice.choices([*projects, None], [1, 2, *[1] * 6, 7])[0]
            run.title = writer.phrase(14).capitalize() + "?"
            result = _result(writer, number, f" {RARE}") if is_rare else dice.choice(results)
            rows.append(_whole(run, result, schema))
        _store(*zip(*rows, strict=True))
    _in_postgresql("ALTER INDEX runs_search_words SET (fastupdate = off)")
    _in_postgresql("VACUUM ANALYZE")  # As autovacuum would have by now.
    print(json.dumps(list(Run.objects.order_by("id").values_list("id", flat=True))))


def _in_postgresql(sql):
    if connection.vendor == "postgresql":
        connection.cursor().execute(sql)


def _result(writer, number, ending=""):
    """A few KB, or 200 KB for one in 500, indexed as the worker would but without parsing it."""
    size = 200_000 if number % 500 == 250 else int(writer.dice.lognormvariate(8.2, 0.5))
    written = writer.output(size, 20 if number % 3 == 0 else 0)
    written["text"] += ending
    output = Envelope.read({"id": "seeded", "output": written}).output
    data = fields.read(output)
    report = re.sub(r"\*\*|## |(?<=\n)\n", "", citations.MARKER.sub("", output.text))
    values = [value.text for value in data.values] if data else []
    text = "\n".join([report, *values, *(links.host(source.url) for source in output.sources)])
    return Result(json.dumps(written), bool(data), text, words.indexed(text))


def _whole(run, result, schema):
    if run.status != "completed":
        result = Result("{}", False, "", "")
    run.has_schema = result.has_data
    reply = f'{{"id": "{run.seltz_id}", "status": "{run.status}", "output": {result.output}}}'
    body = Body(run=run, query=run.title, schema=schema if run.has_schema else None, reply=reply)
    section = documents.period_section(documents.period_of(run.id))
    indexed = f"{words.indexed(run.title)} {result.words}".strip()
    return run, body, SearchDocument(run.id, section, f"{result.text}\n{run.title}", indexed)


@transaction.atomic
def _store(runs, bodies, searchable):
    Run.objects.bulk_create(runs)
    Body.objects.bulk_create(bodies)
    Transition.objects.bulk_create(
        Transition(run=run, status=status, at=run.ended_at)
        for run in runs
        for status in ("queued", "pending", "running", run.status)
    )
    documents.store(searchable)
