import json
from datetime import timedelta

import pytest

from runs.core import cancel, health
from runs.core.submit import RunRequest, submit
from runs.models import Attempt, Run, SeltzHealth
from runs.sync import listing, send
from tests.conftest import fresh, steps, together
from tests.support.flaky import UNKNOWN_OUTCOMES
from tests.support.processes import free_port

SCHEMA = {"type": "object", "properties": {"ceo": {"type": "string", "maxLength": 50}}}


@pytest.fixture(autouse=True)
def impatient(settings):
    settings.SELTZ_TIMEOUT = timedelta(seconds=0.3)


def owners():
    return [str(run.owner) for run in Run.objects.exclude(seltz_id=None).order_by("accepted_at")]


@pytest.mark.django_db(transaction=True)
def test_simultaneous_submits_and_workers_start_one_run(analyst, seltz, settings):
    settings.SELTZ_TIMEOUT = timedelta(seconds=10)
    results = together(lambda: submit(analyst, RunRequest("Once"), key="one form"))
    assert len({run.id for run, _ in results}) == sum(is_new for _, is_new in results) == 1
    together(send.send_all)
    assert len(seltz.started) == 1


@pytest.mark.parametrize("fault", UNKNOWN_OUTCOMES)
def test_an_unknown_outcome_ends_in_exactly_one_run(ask, tick, seltz, fault):
    seltz.fail("create", fault)
    run = ask()
    tick(10, times=12)
    assert seltz.started == [fresh(run).seltz_id]
    assert seltz.calls.count("create") == (1 if fault.endswith("after") else 2)
    assert (owners(), steps(run)) == (["analyst"], ["queued", "pending", "running", "completed"])


def test_nothing_is_resent_inside_the_settle_window(ask, tick, seltz):
    seltz.sandbox.lag = 55
    seltz.fail("create", "cut-after")
    run = ask()
    tick(3, times=40)
    assert seltz.started == [fresh(run).seltz_id]


def test_nothing_is_resent_while_the_listing_cannot_be_read(ask, tick, seltz):
    seltz.fail("create", lambda h: (seltz.fail("list", *["500"] * 999), h.reply(500, "")))
    ask()
    tick(60, times=30)
    assert seltz.calls.count("create") == 1


def test_a_run_far_down_the_listing_is_found(ask, tick, seltz):
    def lost_under_others(handler):
        handler.answer()
        for number in range(240):
            seltz.start_elsewhere(f"Other {number}")
        handler.reply(500, "")

    seltz.fail("create", lost_under_others)
    run = ask()
    tick(61, times=3)
    assert (fresh(run).seltz_id, seltz.calls.count("create")) == (seltz.started[0], 1)


def test_a_crash_in_the_middle_of_the_call(ask, tick, seltz, monkeypatch):
    run = ask()
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(send, "_record_start", lambda *_: 1 / 0)
        tick()
    tick(10, times=12)
    assert seltz.started == [fresh(run).seltz_id]


def test_after_three_tries_the_person_decides(ask, tick, seltz, page):
    seltz.fail("create", *["500-before"] * 9)
    run = ask()
    tick(31, times=20)
    assert (fresh(run).status, fresh(run).cost) == ("unconfirmed", 0)
    assert seltz.calls.count("create") == 3
    text = page.get(run.get_absolute_url()).text
    assert "Edit and send again" in text and "sandbox_req_" in text


def test_refusals_that_surely_started_nothing_are_retried_freely(ask, tick, seltz, settings):
    run = ask()
    settings.SELTZ_BASE_URL = f"http://127.0.0.1:{free_port()}"
    tick(31, times=5)
    settings.SELTZ_BASE_URL = seltz.url
    seltz.fail("create", *["429"] * 5)
    tick(31, times=8)
    assert seltz.started == [fresh(run).seltz_id]


def test_queued_work_resumes_once_the_key_is_right(ask, tick, seltz, settings, page):
    seltz.key = "the-right-key"
    run = ask()
    tick(31, times=3)
    assert health.problem(SeltzHealth.load()) == "key"
    assert "refused the API key" in page.get(run.get_absolute_url()).text
    settings.SELTZ_API_KEY = seltz.key
    tick(31, times=2)
    assert (fresh(run).status, health.problem(SeltzHealth.load())) == ("completed", "")


@pytest.mark.parametrize("faults", [("cut-before", "cut-after"), ("cut-after", "cut-before")])
def test_identical_questions_go_to_the_right_people(ask, tick, seltz, colleague, faults):
    seltz.fail("create", *faults)
    first, second = ask("Same question"), ask("same  question", by=colleague)
    tick(10, times=20)
    assert len(seltz.started) == Run.objects.count() == 2
    for run in (fresh(first), fresh(second)):
        assert json.loads(run.body.envelope)["request"]["query"] == run.body.query


@pytest.mark.parametrize("skew", [-7200, 0, 7200])
@pytest.mark.parametrize("fault", ["cut-before", "cut-after"])
def test_an_older_twin_is_not_adopted_whatever_the_clocks_say(ask, tick, seltz, skew, fault):
    seltz.sandbox.skew = skew
    tick()
    older = seltz.start_elsewhere("Same question")
    for number in range(15):
        seltz.sandbox.skew += 0.01
        seltz.start_elsewhere(f"In between {number}")
    seltz.fail("create", fault)
    run = ask("Same question")
    tick(3)
    tick(10, times=12)
    assert Run.objects.get(seltz_id=older).owner is None
    assert fresh(run).seltz_id == seltz.started[-1]
    assert len(seltz.started) == Run.objects.count() == 17


def test_a_twin_from_just_before_we_sent_is_not_adopted(ask, tick, seltz):
    tick()
    seltz.start_elsewhere("Same question")
    seltz.fail("create", "cut-before")
    ask("Same question")
    tick(3, times=30)
    assert owners() == ["None", "analyst"]


def test_a_request_echoed_in_another_spelling_is_adopted(ask, tick, seltz):
    def respelled(handler):
        handler.answer()
        schema = {"properties": {"ceo": {"type": ["null", "string"]}}, "required": ["ceo"]}
        echo = {"json_schema": {"schema": schema, "strict": False}, "type": "json_schema"}
        request = {"query": "Cafe\u0301\r\nchains\u200b ", "output_schema": json.dumps(echo)}
        seltz.edit(seltz.started[0], request=request | {"effort": "medium"})
        handler.reply(500, "")

    seltz.fail("create", respelled)
    run = ask("Café\nchains", SCHEMA)
    tick(10, times=12)
    assert seltz.started == [fresh(run).seltz_id]


@pytest.mark.parametrize("theirs", [{"effort": "max"}, {"output_schema": {"type": "json_object"}}])
def test_the_same_question_with_other_options_is_not_ours(ask, tick, seltz, theirs):
    seltz.fail("create", "cut-before")
    ask("Same question", effort="low")
    tick()
    seltz.start_elsewhere("Same question", **theirs)
    tick(10, times=12)
    assert owners() == ["None", "analyst"]


def test_the_listing_does_not_import_a_run_whose_create_is_under_way(ask, seltz):
    run = ask()
    attempt = send._claim()
    seltz.start_elsewhere(run.body.query)
    assert not listing.sync_page(10).is_complete
    assert list(Run.objects.values_list("seltz_id")) == [(None,)]
    assert Attempt.objects.get() == attempt


@pytest.mark.parametrize(("fault", "started"), [("cut-before", 0), ("cut-after", 1)])
def test_a_cancel_while_in_doubt(ask, tick, seltz, analyst, fault, started):
    seltz.sandbox.lag = 20
    seltz.fail("create", fault)
    run = ask("[sandbox: 999s]")
    tick()
    assert cancel.cancel(run.id, analyst).is_cancelling
    tick(10, times=12)
    assert (fresh(run).status, len(seltz.started)) == ("cancelled", started)
    assert bool(fresh(run).cost) == bool(started)


def test_a_listing_under_another_key_proves_nothing(ask, tick, seltz, settings):
    seltz.sandbox.lag = 10**6
    seltz.fail("create", "cut-after")
    run = ask()
    tick()
    settings.SELTZ_API_KEY = "another-organisation"
    tick(31, times=6)
    tick(3600)
    assert (fresh(run).status, len(seltz.started)) == ("queued", 1)


def test_a_copy_that_does_not_know_it_was_restored_does_not_send_again_what_was_sent_since(
    ask, tick, seltz
):
    tick()
    runs = [ask(f"Queued in the backup {number}") for number in range(3)]
    sent_since = seltz.start_elsewhere("Queued in the backup 1")
    for number in range(30):
        seltz.start_elsewhere(f"Later {number}")
    tick(3600)
    tick(times=2)
    assert fresh(runs[1]).seltz_id == sent_since
    assert (seltz.calls.count("create"), Run.objects.count()) == (2, 33)
