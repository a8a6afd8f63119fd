"""One suite for Seltz's REST contract, run against the sandbox and against our own API."""

import json

import httpx
import pytest
from jsonschema import Draft202012Validator

from runs.seltz.client import Client
from tests.sandbox.test_sandbox import PAIRS
from tests.support.processes import ROOT, wait_until

OPENAPI = json.loads((ROOT / "runs/api/openapi.json").read_text())
RUNS = "/v1/agent/runs"


def check_shape(reply):
    body = json.loads(reply.read())
    name = "Error" if reply.is_error else "Page" if "runs" in body else "Run"
    Draft202012Validator(OPENAPI | {"$ref": f"#/components/schemas/{name}"}).validate(body)


@pytest.fixture(params=["sandbox", "dashboard"])
def api(request):
    if request.param == "sandbox":
        server = request.getfixturevalue("seltz")
        key = server.key = "the-key"
    else:
        server = request.getfixturevalue("dashboard")
        key = server.token
    options = {"headers": {"x-api-key": key}, "event_hooks": {"response": [check_shape]}}
    with httpx.Client(base_url=server.url, trust_env=False, **options) as client:
        yield client


def create(api, query, **more):
    reply = api.post(RUNS, json={"query": query, **more})
    assert reply.status_code == 201
    return reply.json()


def ended(api, run):
    return wait_until(lambda: (now := api.get(f"{RUNS}/{run['id']}").json())["stop_reason"] and now)


def refusal(reply):
    return reply.status_code, reply.json()["error"]["code"]


def test_a_run_from_pending_to_its_output(api):
    schema = {
        "type": "json_schema",
        "json_schema": {"schema": {"properties": {"ceo": {}, "x": {}}}},
    }
    request = {"query": "Lumenmoss [sandbox: 0.2s]", "output_schema": schema, "effort": "low"}
    run = create(api, **request)
    assert (run["status"], run["output"], run["request"]) == ("pending", {}, request)
    assert run["stop_reason"] is run["started_at"] is run["completed_at"] is None
    run = ended(api, run)
    output = run["output"]
    assert run["created_at"] <= run["started_at"] <= run["completed_at"]
    assert output["structured"] == {"ceo": "Inès Varrowmere", "x": None}
    citation = {"source_id": 1, "url": output["sources"][0]["url"]}
    assert output["grounding"] == [{"field": "ceo", "citations": [citation]}]
    assert api.post(f"{RUNS}/{run['id']}/cancel").json() == run


def test_the_effort_that_ran_is_echoed_when_none_was_sent(api):
    assert ended(api, create(api, "[sandbox: 0s]"))["request"]["effort"] == "medium"


def test_all_eight_endings(api):
    runs = [create(api, f"[sandbox: {status} {reason}] [sandbox: 0s]") for status, reason in PAIRS]
    runs = [ended(api, run) for run in runs]
    assert [(run["status"], run["stop_reason"]) for run in runs] == PAIRS
    assert [bool(run["output"]) for run in runs] == [status == "completed" for status, _ in PAIRS]


def test_a_bad_inner_schema_is_accepted_and_then_fails(api):
    schema = {"type": "json_schema", "json_schema": {"strict": True, "schema": {"type": "object"}}}
    run = create(api, "[sandbox: 0s]", output_schema=schema)
    assert (run["status"], ended(api, run)["stop_reason"]) == ("pending", "invalid_output")


def test_cancel(api):
    run = create(api, "[sandbox: 999s]")
    api.post(f"{RUNS}/{run['id']}/cancel").raise_for_status()
    assert ended(api, run)["status"] == "cancelled"


def test_paging_through_our_own_client(api):
    ids = [create(api, f"{number} [sandbox: 0s]")["id"] for number in range(21)]
    assert len(api.get(RUNS).json()["runs"]) == 20
    client = Client(str(api.base_url), api.headers["x-api-key"])
    pages = [client.list(limit=8)]
    while pages[-1].next:
        pages.append(client.list(8, pages[-1].next))
    listed = [run.id for page in pages for run in page.runs]
    assert listed[:21] == ids[::-1] and len(set(listed)) == len(listed)


@pytest.mark.parametrize(
    "body",
    [
        *("", "{", "[]", "{}", '{"query": " "}', '{"query": 1}', '{"query": "q", "model": "x"}'),
        *('{"query": "q", "effort": "huge"}', '{"query": "q", "effort": []}'),
        '{"query": "q", "output_schema": {"type": "object"}}',
        '{"query": "q", "output_schema": {"type": "json_schema"}}',
        '{"query": "q", "output_schema": "{}"}',
    ],
)
def test_a_bad_create(api, body):
    assert refusal(api.post(RUNS, content=body)) == (400, "INVALID_REQUEST")


@pytest.mark.parametrize("query", ["limit=0", "limit=101", "limit=x", "page=2"])
def test_a_bad_list(api, query):
    assert refusal(api.get(f"{RUNS}?{query}")) == (400, "INVALID_REQUEST")


def test_what_is_not_there(api):
    for reply in (api.get(f"{RUNS}/7"), api.post(f"{RUNS}/x/cancel"), api.get(f"{RUNS}?after=7")):
        assert refusal(reply) == (404, "NOT_FOUND")


@pytest.mark.parametrize("key", ["", "wrong"])
def test_a_bad_key(api, key):
    assert refusal(api.get(RUNS, headers={"x-api-key": key})) == (401, "UNAUTHENTICATED")
