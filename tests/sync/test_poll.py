import json
from datetime import timedelta

import pytest

from runs.core import health, lifecycle
from runs.core.cancel import cancel
from runs.models import Run, SeltzHealth
from runs.seltz.client import Client
from runs.sync import poll
from tests.conftest import fresh, steps


def test_a_run_is_sent_followed_and_stored(ask, tick, seltz):
    run = ask()
    assert (run.status, seltz.calls) == ("queued", [])
    tick(times=7)
    assert steps(run) == ["queued", "pending", "running", "completed"]
    assert "Quillfeather Robotics" in fresh(run).body.output.text


def test_a_running_between_two_polls_is_recorded_with_seltzs_times(ask, tick, seltz):
    run = ask()
    tick()
    tick(3000)
    said = Client(seltz.url, "key").get(seltz.started[0])
    recorded = {transition.status: transition.at for transition in run.transitions.all()}
    assert [recorded[status] for status in ("pending", "running", "completed")] == [
        *(said.created_at, said.started_at, said.completed_at)
    ]


def test_a_late_reply_never_moves_a_run_backwards(ask, tick, seltz):
    run = ask()
    tick()
    api = Client(seltz.url, "key")
    pending = api.get(seltz.started[0])
    tick()
    running = api.get(seltz.started[0])
    lifecycle.apply(run.id, pending)
    assert fresh(run).status == "running"
    tick(10)
    lifecycle.apply(run.id, running)
    assert fresh(run).status == "completed"
    assert fresh(run).body.output.text


def requests_of_one_poll(seltz):
    seltz.calls.clear()
    poll.poll()
    return seltz.calls


def test_many_outstanding_runs_are_followed_by_the_page(tick, seltz, clock):
    for number in range(250):
        seltz.start_elsewhere(f"{number} [sandbox: 100s]")
    tick()
    clock.shift(200)
    assert requests_of_one_poll(seltz) == ["list"] * 3
    assert not poll.outstanding().exists()


def test_old_runs_behind_finished_ones_are_fetched_alone(tick, seltz):
    for number in range(303):
        seltz.start_elsewhere(f"[sandbox: {1000 if number < 3 else 0}s]")
        seltz.sandbox.skew += 0.01
    tick(5)
    assert requests_of_one_poll(seltz) == ["get"] * 3


def test_an_idle_dashboard_asks_for_one_small_page_now_and_then(finished, tick, seltz):
    finished()
    seltz.calls.clear()
    tick(1, times=65)
    assert seltz.calls == ["list", "list"]


WANTED, LIGHT, HEAVY = (True, 500), (False, 500), (False, 35_000)


@pytest.mark.parametrize(
    ("listed", "depth"),
    [
        ([], 0),
        ([WANTED], 0),
        ([WANTED] * 2, 2),
        ([WANTED] * 50 + [LIGHT] * 900 + [WANTED], 50),
        ([WANTED] * 5 + [LIGHT] + [WANTED] * 5, 11),
        ([WANTED] * 5 + [HEAVY] + [WANTED] * 5, 5),
    ],
)
def test_best_depth(listed, depth):
    assert poll.best_depth(listed, poll.REQUEST_WORTH) == depth


ODD_OUTPUTS = {
    "NUL and a lone surrogate": json.dumps({"text": "a\0b\ud800c", "structured": '{"k\0": 1}'}),
    "broken JSON": json.dumps({"text": "ok", "structured": '{"a": '}),
    "deep JSON as a value": '{"structured": ' + "[" * 20_000 + "]" * 20_000 + "}",
    "deep JSON as a string": json.dumps({"structured": "[" * 20_000 + "]" * 20_000}),
    "wrong types": json.dumps({"text": 5, "sources": [1, {"id": "x"}], "grounding": {"a": 1}}),
}


@pytest.mark.parametrize("output", ODD_OUTPUTS.values(), ids=ODD_OUTPUTS)
def test_an_odd_output_blocks_no_run_and_breaks_no_page(ask, tick, seltz, page, output):
    runs = [ask(f"Question {number}") for number in range(3)]
    tick()
    seltz.edit(seltz.started[1], output=output)
    tick(11)
    assert {fresh(run).status for run in runs} == {"completed"}
    for url in ("/runs/", runs[1].get_absolute_url()):
        assert page.get(url).status_code == 200


def test_an_unknown_status_is_shown_and_followed(ask, tick, seltz, page):
    run = ask()
    tick()
    seltz.rewrite = lambda text: text.replace('"running"', '"paused"')
    tick()
    assert "“paused”" in page.get(run.get_absolute_url()).text
    tick(10)
    assert (fresh(run).status, fresh(run).error_message) == ("completed", "")


def test_an_unknown_ending_keeps_its_result_and_is_not_called_finished(ask, tick, seltz, page):
    run = ask()
    tick()
    seltz.edit(seltz.started[0], status="archived", stop_reason="retired")
    tick(11)
    text = page.get(run.get_absolute_url()).text
    assert all(words in text for words in ("“archived”", "retired", "Port Marlowe"))


def test_an_unreadable_page_falls_back_to_single_runs(ask, tick, seltz):
    runs = [ask(f"Question {number}") for number in range(3)]
    tick()
    seltz.fail("list", *["garbage-after"] * 9)
    tick(11)
    assert {fresh(run).status for run in runs} == {"completed"}


def test_another_organisations_key_destroys_nothing(ask, tick, seltz, page):
    run = ask()
    tick()
    ours = seltz.started[0]
    seltz.edit(ours, id="out of sight")
    seltz.sandbox.lag = 10**6
    seltz.calls.clear()
    tick(10, times=60)
    assert fresh(run).is_active
    assert seltz.calls.count("get") < 15
    assert "does not show this run" in page.get(run.get_absolute_url()).text
    seltz.edit("out of sight", id=ours)
    tick(301)
    assert steps(run)[-1] == "completed"
    assert Run.objects.count() == 1


def test_retry_after_is_honoured_by_every_job(ask, tick, seltz):
    ask()
    tick()
    seltz.fail("get", lambda h: h.reply(429, "", **{"retry-after": "120"}))
    tick()
    ask("Another")
    seltz.calls.clear()
    tick(10, times=11)
    assert seltz.calls == []
    tick(25)
    assert "create" in seltz.calls


def test_an_outage_is_reported_backed_off_from_and_recovered_from(ask, tick, seltz):
    run = ask()
    tick()
    for call in ("get", "list"):
        seltz.fail(call, *["503"] * 500)
    seltz.calls.clear()
    tick(2, times=150)
    assert health.problem(SeltzHealth.load()) == "unreachable"
    assert len(seltz.calls) < 30
    seltz.script.clear()
    tick(16, times=2)
    assert (fresh(run).status, health.problem(SeltzHealth.load())) == ("completed", "")


def test_all_calls_share_one_budget(ask, tick, seltz, settings, monkeypatch):
    settings.SELTZ_REQUESTS_PER_SECOND = 0.5
    monkeypatch.setattr("runs.sync.gateway.time.sleep", lambda seconds: None)
    began = ask().created_at
    ask("Another")
    tick(0)
    booked = SeltzHealth.load().next_request_at - began
    assert booked >= timedelta(seconds=2) * len(seltz.calls) > timedelta(seconds=5)


@pytest.mark.parametrize("fault", ["garbage-after", "403", "404"])
def test_a_listing_that_always_fails_is_reported_and_stops_nothing(ask, tick, seltz, fault):
    seltz.fail("list", *[fault] * 999)
    runs = [ask(f"Question {number} [sandbox: 100s]") for number in range(3)]
    tick(times=150)
    assert {fresh(run).status for run in runs} == {"completed"}
    assert seltz.calls.count("list") < 30
    assert health.problem(SeltzHealth.load()) == "unreachable"


def test_a_run_that_seltz_has_forgotten_can_be_cancelled(ask, tick, seltz, analyst):
    run = ask()
    tick()
    seltz.sandbox.sql("DELETE FROM sandbox_run")
    cancel(run.id, analyst)
    tick(20, times=20)
    assert (fresh(run).status, fresh(run).cost) == ("cancelled", run.cost)


def test_work_goes_on_when_our_clock_is_set_back(ask, tick, seltz):
    run = ask()
    tick(times=2)
    seltz.sandbox.skew = 1820
    tick(-1800)
    assert fresh(run).status == "completed"
