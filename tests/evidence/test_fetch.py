import json
from datetime import timedelta
from decimal import Decimal

import pytest

from runs.core import spending
from runs.models import Check, SeltzHealth, StoredPage
from runs.models.run import EPOCH

PROFILE = "https://a.example/quillfeather-robotics-profile"
CENT = Decimal("0.01")


@pytest.fixture
def citing(finished):
    def citing(url=PROFILE):
        grounding = [{"field": "ceo", "citations": [{"source_id": 1}]}]
        output = {"text": "Report", "structured": {"ceo": "Odile Fenwhistle"}}
        return finished(
            output=output | {"sources": [{"id": 1, "url": url}], "grounding": grounding}
        )

    return citing


@pytest.fixture
def check(page, tick):
    def check(run, times=1):
        page.post(f"/runs/{run.id}/check/")
        tick(20, times=times)
        return Check.objects.get(run=run).findings.get("ceo", {}).get("verdict")

    return check


def answer(**result):
    reply = {"results": [{"requested_url": PROFILE, "status": "ok"} | result]}
    return lambda handler: handler.reply(200, json.dumps(reply))


def failure(code):
    return answer(status="error", error={"code": code, "message": "Sorry"})


@pytest.mark.parametrize(
    ("reply", "error", "cost"),
    [
        (answer(http_status_code=403, markdown="Denied"), "The site answered 403 Forbidden", CENT),
        (answer(http_status_code="599", markdown="Oops"), "The site answered 599", CENT),
        (answer(markdown=" \n"), "The page had no text", CENT),
        (answer(markdown="![](logo.png) <!-- app -->"), "The page had no text", CENT),
        (failure("timeout"), "The site did not answer in time", 0),
        (failure("novel"), "Seltz could not fetch the page: Sorry", 0),
    ],
)
def test_an_unreadable_page_is_unavailable_until_a_retry(citing, check, seltz, reply, error, cost):
    run = citing()
    seltz.fail("fetch", *[reply] * (2 if "in time" in error else 1))  # It gets longer first.
    assert check(run) == "unavailable"
    assert list(StoredPage.objects.values_list("error", "cost")) == [(error, cost)]
    assert check(run) == check(run) == "found"
    assert spending.total(StoredPage.objects.all()) == cost + CENT


def test_each_charge_keeps_its_month_and_person(citing, check, page, clock, analyst, colleague):
    run, march = citing("https://a.example/barredgate-batteries-funding"), spending.this_month()
    check(run)
    clock.shift(timedelta(days=31))
    page.force_login(colleague)
    assert check(run) == check(run) == "unavailable"
    assert list(spending.pages_in(march).values_list("asked_by", "cost")) == [(analyst.pk, CENT)]
    assert (spending.spent(analyst), spending.spent(colleague)) == (0, 2 * CENT)


@pytest.mark.parametrize(("faults", "verdict"), [(2, "found"), (9, "unavailable")])
def test_a_fault_of_seltzs_own_is_tried_three_times(citing, check, seltz, faults, verdict):
    run = citing()
    seltz.fail("fetch", *[failure("upstream_error")] * faults)
    assert (check(run, times=6), seltz.calls.count("fetch")) == (verdict, 3)
    assert StoredPage.objects.get().cost == (CENT if verdict == "found" else 0)


@pytest.mark.parametrize("url", [f"{PROFILE} ", f" {PROFILE}\n", f"{PROFILE}\u00a0#top"])
def test_a_padded_address_is_sent_bare(citing, check, seltz, url):
    assert (check(citing(url)), seltz.calls.count("fetch")) == ("found", 1)


def test_a_redirect_is_shown(citing, check, page, seltz):
    run = citing()
    seltz.fail("fetch", answer(markdown="Odile Fenwhistle", final_url="https://b.example/moved"))
    check(run)
    text = page.get(StoredPage.objects.get().get_absolute_url()).text
    assert "redirected" in text and 'href="https://b.example/moved"' in text


def test_a_rate_limit_holds_every_fetch_for_as_long_as_seltz_asks(citing, check, tick, seltz):
    def limited(handler):
        handler.send_response(429)
        handler.send_header("retry-after", "300")
        handler.send_header("content-length", "0")
        handler.end_headers()

    first, second = citing(), citing()
    seltz.fail("fetch", limited)
    check(first)
    SeltzHealth.change(paused_until=EPOCH)  # The hold must not rest on a pause of all work.
    assert (check(second, times=13), seltz.calls.count("fetch")) == (None, 1)
    tick(60)
    assert [c.findings["ceo"]["verdict"] for c in Check.objects.all()] == ["found"] * 2
