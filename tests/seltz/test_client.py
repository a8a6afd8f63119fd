import json
import time
from email.utils import formatdate

import pytest

from runs.seltz import errors
from runs.seltz.client import Client
from tests.support.flaky import UNKNOWN_OUTCOMES
from tests.support.processes import free_port

KEY = "sk-very-secret"


@pytest.fixture
def api(seltz):
    return Client(seltz.url, KEY, timeout=0.3)


def test_create_get_list_and_cancel(api):
    run = api.create("Who runs Quillfeather?", '{"type": "json_object"}', "low")
    assert (run.status, run.query, run.effort) == ("pending", "Who runs Quillfeather?", "low")
    assert api.get(run.id).output_schema == '{"type": "json_object"}'
    assert [listed.id for listed in api.list().runs] == [run.id]
    assert api.cancel(run.id).status == "cancelled"


def test_the_body_holds_only_what_was_set_with_the_schema_as_an_object(api, seltz):
    bodies = []
    seltz.fail("create", *[lambda h: (bodies.append(h.body), h.reply(*h.answer()))] * 2)
    api.create("q")
    api.create("q", '{"type": "text", "z": 1.50, "a": 1}')
    assert bodies == [
        b'{"query": "q"}',
        b'{"query": "q", "output_schema": {"type": "text", "z": 1.50, "a": 1}}',
    ]


@pytest.mark.parametrize(("status", "kind"), errors.BY_STATUS.items())
def test_each_documented_error_has_its_type_code_and_request_id(api, status, kind):
    with pytest.raises(kind) as caught:
        api.create(f"[sandbox: {status}]")
    assert caught.value.code == kind.default_code
    assert caught.value.request_id.startswith("sandbox_req_")


@pytest.mark.parametrize("fault", [*UNKNOWN_OUTCOMES, "303", "408", "502"])
def test_an_unknown_outcome_is_never_taken_for_a_refusal(api, seltz, fault):
    seltz.fail("create", fault)
    with pytest.raises(errors.Uncertain):
        api.create("q")
    assert seltz.calls == ["create"]


def test_no_connection_is_told_apart():
    with pytest.raises(errors.Unreachable):
        Client(f"http://127.0.0.1:{free_port()}", KEY).create("q")


@pytest.mark.parametrize(
    ("header", "seconds"), [("7", 7), ("date", 20), ("soon", 0), ("-3", 0), ("9" * 30, 3600)]
)
def test_retry_after(api, seltz, header, seconds):
    header = formatdate(time.time() + 20, usegmt=True) if header == "date" else header
    seltz.fail("list", lambda h: h.reply(429, "", **{"retry-after": header}))
    with pytest.raises(errors.RateLimited) as caught:
        api.list()
    assert caught.value.retry_after == pytest.approx(seconds, abs=1.5)


def test_a_key_that_the_server_quotes_is_removed(api, seltz):
    body = json.dumps({"error": {"code": "UNAUTHENTICATED", "message": f"Bad key {KEY}"}})
    seltz.fail("list", lambda h: h.reply(401, body))
    with pytest.raises(errors.Unauthenticated, match=r"^Bad key \[key\]$"):
        api.list()


@pytest.mark.parametrize("body", ['{"error": "oops"}', "[]", '{"runs": 3}', "null"])
def test_a_reply_that_is_no_page_is_not_an_empty_page(api, seltz, body):
    seltz.fail("list", lambda h: h.reply(200, body))
    with pytest.raises(errors.Uncertain):
        api.list()
