"""A database as release 0.1.0 (commit e511f62) left it, upgraded as `serve` would.

That release filled it through its own pages, API and worker. `rows.jsonl` is its `dumpdata`,
`search.jsonl` its search index, and `seltz.jsonl` what its sandbox held at that moment.
`facts.json` has the clock, the secrets and every link that its pages showed. Never edit them.
"""

import json
from datetime import datetime
from pathlib import Path

import pytest
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

RELEASE = Path(__file__).with_name("0.1.0")
LAST_MIGRATION = ("runs", "0002_search")
FACTS = json.loads((RELEASE / "facts.json").read_text())


def lines(name):
    return [json.loads(line) for line in (RELEASE / name).read_text("utf-8").splitlines()]


def drop_everything():
    with connection.constraint_checks_disabled(), connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        else:
            for table in connection.introspection.table_names():
                cursor.execute(f"DROP TABLE IF EXISTS {table}")


def create_released_tables():
    executor = MigrationExecutor(connection)
    others = [node for node in executor.loader.graph.leaf_nodes() if node[0] != "runs"]
    return executor.migrate([LAST_MIGRATION, *others]).apps


@transaction.atomic
def load(apps):
    for row in lines("rows.jsonl"):
        model = apps.get_model(row["model"])
        values = row["fields"] | {model._meta.pk.name: row["pk"]}
        columns = {f.attname: f.to_python(values[f.name]) for f in model._meta.concrete_fields}
        model(**columns).save_base(raw=True)
    words = "%s" if connection.vendor == "sqlite" else "to_tsvector('seltzdash', %s)"
    with connection.cursor() as cursor:
        insert = f"INSERT INTO runs_search (rowid, words) VALUES (%s, {words})"
        cursor.executemany(insert, lines("search.jsonl"))
        for statement in connection.ops.sequence_reset_sql(no_style(), apps.get_models()):
            cursor.execute(statement)


@pytest.fixture
def upgraded(transactional_db, seltz, clock, settings):
    settings.SECRET_KEY = FACTS["secret_key"]
    clock.move_to(datetime.fromisoformat(FACTS["now"]))
    for run in lines("seltz.jsonl"):
        marks = ", ".join("?" * len(run))
        seltz.sandbox.sql(f"INSERT INTO sandbox_run VALUES ({marks})", *run.values())
    drop_everything()
    try:
        load(create_released_tables())
    finally:  # Or a failure here would spoil every later test.
        call_command("bootstrap")
