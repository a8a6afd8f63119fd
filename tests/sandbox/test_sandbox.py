import json

import pytest

from runs.seltz.envelope import STOP_REASONS
from runs.seltz.errors import InvalidRequest

PAIRS = [(status, reason) for status, reasons in STOP_REASONS.items() for reason in reasons]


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
def test_each_of_the_eight_endings_can_be_chosen(answer, status, reason):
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


def test_fields_are_filled_only_from_the_pages(answer):
    fields = {name: {} for name in ("companyName", "founded", "revenue", "founder_name", "colour")}
    output = answer("Lumenmoss", {"properties": fields}).output
    assert json.loads(output.structured) == {
        "companyName": "Lumenmoss Biotech",
        "founded": 2017,
        **dict.fromkeys(["revenue", "founder_name", "colour"]),
    }
    assert list(output.grounding) == ["companyName", "founded"]


@pytest.mark.parametrize("schema", [{"type": "object"}, {"properties": {"ceo": {"type": 5}}}])
def test_a_bad_schema_is_accepted_and_then_fails(answer, schema):
    assert answer("Lumenmoss", schema, strict=True).stop_reason == "invalid_output"


def test_an_unknown_directive_is_refused(api):
    with pytest.raises(InvalidRequest, match="no directive `fly`"):
        api.create("Lumenmoss [sandbox: fly]")
