import logging

from django.db import OperationalError, connection
from django.test import Client


def test_healthz_and_the_banner_follow_the_heartbeat(page, tick, clock):
    tick()
    assert page.get("/healthz").json() == {"database": "ok", "poller": "ok"}
    assert "data-problem" not in page.get("/runs/").text
    clock.shift(31)
    assert page.get("/healthz").status_code == 503
    text = page.get("/runs/").text
    assert 'data-problem="poller"' in text and "Last checked" in text


def test_healthz_covers_the_database(page, db):
    def broken(*_):
        raise OperationalError

    with connection.execute_wrapper(broken):
        responses = [caller.get("/healthz") for caller in (Client(), page)]
    assert [(r.status_code, r.json()["database"]) for r in responses] == [(503, "down")] * 2


def test_the_credit_banner_lasts_until_a_run_starts(page, finished):
    finished("[sandbox: 402]")
    assert 'data-problem="credit"' in page.get("/notifications/header/").text
    finished()
    assert "data-problem" not in page.get("/notifications/header/").text


def test_a_refused_key_is_logged_once_and_never_shown(page, ask, tick, seltz, settings, caplog):
    caplog.set_level(logging.INFO)
    quoting = (
        f'{{"error": {{"code": "UNAUTHENTICATED", "message": "No {settings.SELTZ_API_KEY}"}}}}'
    )
    seltz.fail("list", *[lambda h: h.reply(401, quoting)] * 99)
    run = ask()
    tick(31, times=10)
    text = page.get(run.get_absolute_url()).text
    assert 'data-problem="key"' in text and "sandbox_req_" in text
    assert settings.SELTZ_API_KEY not in text + caplog.text
    assert caplog.text.count("WARNING") == 1


def test_a_sandbox_reached_with_a_key_is_still_labelled(page, tick):
    assert "Sandbox." not in page.get("/runs/").text
    tick()
    assert "Sandbox." in page.get("/runs/").text
