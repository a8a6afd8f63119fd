"""Which run bears a stored page's cost."""

import json

from runs.evidence import checks
from runs.models import Project, Run, StoredPage
from runs.tables import checking
from tests.support.tables import start_batch


def test_in_a_batch_it_is_the_first_that_cites_it(analyst, colleague, tick, page):
    rows = "A\nLumenmoss\nQuillfeather\nQuillfeather Robotics"
    schema = {"type": "object", "properties": {"ceo": {"type": "string"}}}
    wrapped = {"type": "json_schema", "json_schema": {"name": "result", "schema": schema}}
    batch = start_batch(analyst, rows, "Who runs {A}?", json.dumps(wrapped))
    tick(6, times=6)
    batch.table.refresh_from_db()
    checking.start(analyst, batch.table, checking.estimate(batch.table))
    tick(times=4)
    first, second, third = batch.runs.order_by("id")
    assert checks.pages_of(second) == checks.pages_of(third) != []
    assert dict(StoredPage.objects.values_list("url", "run")) == {
        url: run.id for run in (first, second) for url in checks.pages_of(run)
    }

    address = StoredPage.objects.first().get_absolute_url()
    page.force_login(colleague)
    assert page.get(address).status_code == 200
    Run.objects.update(project=Project.objects.create(name="A", owner=analyst, is_private=True))
    assert page.get(address).status_code == 404
