import json

import httpx
import pytest

from runs.sandbox.service import Sandbox
from runs.seltz.client import Client
from runs.seltz.contract import Create
from runs.seltz.envelope import STOP_REASONS

PAIRS = [(status, reason) for status, reasons in STOP_REASONS.items() for reason in reasons]


@pytest.fixture
def api(seltz):
    return Client(seltz.url, "key")


@pytest.fixture
def answer(api, clock):
    def answer(query, schema=None, **inner):
        wrapper = {"type": "json_schema", "json_schema": {"schema": schema, **inner}}
        run = api.create(query, json.dumps(wrapper) if schema else "")
        clock.shift(11)
        return api.get(run.id)

    return answer


def test_a_run_passes_through_each_state(api, clock):
    run = api.create("Quillfeather")
    assert (run.status, run.started_at) == ("pending", None)
    clock.shift(2)
    running = api.get(run.id)
    assert (running.status, running.stop_reason, running.output.text) == ("running", "", "")
    clock.shift(9)
    done = api.get(run.id)
    assert done.created_at < done.started_at < done.completed_at


@pytest.mark.parametrize(("status", "reason"), PAIRS)
def test_each_of_the_eight_endings_can_be_ordered(answer, status, reason):
    run = answer(f"Quillfeather [sandbox: {status} {reason}]")
    assert (run.status, run.stop_reason) == (status, reason)
    assert bool(run.output.text) == (status == "completed")


@pytest.mark.parametrize(("after", "ending"), [(2, "cancelled"), (9.6, "completed")])
def test_a_running_run_stops_at_its_next_step_unless_it_ends_first(api, clock, after, ending):
    run = api.create("Quillfeather")
    clock.shift(after)
    assert api.cancel(run.id).status == "running"
    clock.shift(10)
    assert api.cancel(run.id).status == ending


def test_each_quoted_sentence_is_on_the_page_that_it_cites(answer):
    output = answer("Tell me about all the companies").output
    pages = {s.id: httpx.get(s.url, trust_env=False).text for s in output.sources}
    lines = [line.removeprefix("- ") for line in output.text.splitlines() if line.endswith("].")]
    quotes = [q.strip().rpartition(" [") for line in lines for q in line.split("].") if q]
    assert len(quotes) > 30
    assert all(sentence in pages[int(number)] for sentence, _, number in quotes)


def test_fields_are_filled_only_from_the_pages(answer):
    fields = {name: {} for name in ("companyName", "founded", "revenue", "founder_name", "colour")}
    output = answer("Lumenmoss", {"properties": fields}).output
    assert json.loads(output.structured) == {
        "companyName": "Lumenmoss Biotech",
        "founded": 2017,
        **dict.fromkeys(["revenue", "founder_name", "colour"]),
    }
    assert list(output.grounding) == ["companyName", "founded"]


def test_a_real_company_gets_no_invented_answer(answer):
    output = answer("Who is the CEO of Siemens?", {"properties": {"ceo": {}}}).output
    assert (output.structured, output.sources) == ('{"ceo": null}', [])


@pytest.mark.parametrize("schema", [{"type": "object"}, {"properties": {"ceo": {"type": 5}}}])
def test_a_bad_schema_is_accepted_and_then_fails(answer, schema):
    assert answer("Lumenmoss", schema, strict=True).stop_reason == "invalid_output"


def test_runs_survive_a_restart(tmp_path, clock):
    path = str(tmp_path / "runs.sqlite3")
    run = Sandbox(path).create(Create("Lumenmoss", None, None))
    clock.shift(5)
    assert Sandbox(path).get(run["id"])["status"] == "completed"
