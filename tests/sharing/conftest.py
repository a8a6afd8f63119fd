import json

import pytest

from runs.core.submit import RunRequest
from runs.tables import actions, batches

TEXT, NUMBER = {"type": "string"}, {"type": "integer"}


def asking(query, **properties):
    schema = {"type": "object", "properties": properties}
    wrapper = {"type": "json_schema", "json_schema": {"name": "result", "schema": schema}}
    return RunRequest(query, json.dumps(wrapper) if properties else "")


@pytest.fixture
def make_table(analyst, tick):
    def make_table(rows, asked):
        file = actions.File("private-file.csv", rows if isinstance(rows, bytes) else rows.encode())
        batch = batches.start(analyst, actions.new_table(analyst, "Targets", file, asked))
        tick(6, times=5)
        return batch.table

    return make_table


@pytest.fixture
def add_question(analyst, tick):
    def add_question(table, asked):
        table.refresh_from_db()
        batches.start(analyst, actions.new_question(table, asked))
        tick(6, times=5)

    return add_question


@pytest.fixture
def table(make_table, page, tick):
    """Its columns' keys are 1 to 4. The second is hidden, and the first row's CEO corrected."""
    rows = "Company,Codename\nQuillfeather,Bluebird\nLumenmoss,Redwing\nGearwhittle,"
    table = make_table(rows, asking("Research {Company} for {Codename}", ceo=TEXT, staff=NUMBER))
    page.post(f"/tables/{table.id}/columns/hide/", {"column": 2})
    run = table.rows.earliest("id").answers.get().run
    table.wrong = json.loads(run.body.output.structured)["ceo"]
    said = {"verdict": "wrong", "correction": "Jo Park", "note": "do not tell"}
    page.post(f"/runs/{run.id}/value/?key=ceo", said)
    return table
