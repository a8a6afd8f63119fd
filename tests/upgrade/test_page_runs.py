import json
from importlib import import_module
from pathlib import Path

import pytest

from runs import migrations
from runs.evidence import checks
from runs.models import Run, StoredPage

(FILE,) = Path(migrations.__file__).parent.glob("*_pages_get_their_runs.py")
migration = import_module(f"runs.migrations.{FILE.stem}")


def test_each_page_goes_to_the_first_run_that_cites_it(upgraded):
    runs = list(Run.objects.filter(status="completed").order_by("id"))
    for page in StoredPage.objects.all():
        citing = (r for r in runs if r.scope == page.scope and page.url in checks.pages_of(r))
        assert page.run == next(citing)
    assert len({page.run for page in StoredPage.objects.filter(scope="batch 1")}) == 2


def test_a_source_that_is_only_listed_is_not_cited():
    sources = [{"id": n, "url": f"u{n}#part"} for n in range(1, 7)]
    grounding = [{"citations": [{"source_id": 5}, {"url": "other"}]}]
    output = {"text": "A [1-3]. B 4.", "sources": sources, "grounding": grounding}
    cited, listed = migration.addresses(json.dumps({"output": output}))
    assert cited & listed == {"u1", "u2", "u3", "u5"} and "other" in cited and len(listed) == 6


@pytest.mark.parametrize("reply", ["", "[]", '{"output": null}', '{"output": {"sources": 1}}'])
def test_an_odd_reply_does_not_stop_the_upgrade(reply):
    assert migration.addresses(reply) == (set(), set())
