from runs.core.cancel import cancel
from runs.models import Notification
from tests.conftest import fresh, steps


def test_a_run_cancelled_before_it_was_sent_is_never_sent(ask, tick, seltz, analyst):
    run = cancel(ask().id, analyst)
    tick(times=3)
    assert (steps(run), run.cost, seltz.started) == (["queued", "cancelled"], 0, [])


def test_it_is_cancelling_until_seltz_decides(ask, tick, seltz, analyst, page):
    run = ask()
    tick(times=2)
    seltz.fail("cancel", "500-before")
    cancel(run.id, analyst)
    tick(0)
    assert 'data-status="cancelling"' in page.get(run.get_absolute_url()).text
    tick(times=3)
    assert (fresh(run).status, seltz.calls.count("cancel")) == ("cancelled", 2)


def test_completion_may_win_the_race(ask, tick, analyst, page):
    run = ask()
    tick()
    cancel(run.id, analyst)
    tick(11)
    text = page.get(run.get_absolute_url()).text
    assert "so the result is kept" in text and "Port Marlowe" in text


def test_an_ended_run_stays_as_it_is(finished, analyst):
    assert cancel(finished().id, analyst).cancel_asked_at is None


def test_who_cancelled_is_kept_and_its_owner_told(ask, tick, admin_client, page):
    run = ask()
    admin_client.post(f"/runs/{run.id}/cancel/")
    tick()
    assert Notification.objects.get().detail == "admin cancelled it."
    assert "admin cancelled it" in page.get(run.get_absolute_url()).text
