import csv
import io
import json
import re
import threading

import docx
import pytest
from django.db import connection
from django.test import Client

from runs.core import spending
from runs.models import Review, StoredPage, Team
from runs.sharing import public_links
from runs.worker import leases
from tests.conftest import fresh
from tests.support.forms import hidden
from tests.support.tables import start_batch

PAGES = ["quillfeather-robotics-profile", "quillfeather-robotics-annual-results#top", "gone.pdf"]
DATA = {
    "ceo": "Odile Fenwhistle",
    "revenue": 2400000000,
    "staff": 420,
    "hq": "Oslo",
    "listed": True,
}
OUTPUT = {
    "text": "Report",
    "structured": DATA | {"guess": "Port Marlowe", "gap": None},
    "sources": [{"id": n, "url": f"https://a.example/{slug}"} for n, slug in enumerate(PAGES, 1)],
    "grounding": [
        {"field": field, "citations": [{"source_id": number}]}
        for field, number in zip(DATA, [1, 2, 2, 3, 2], strict=True)
    ],
}


@pytest.fixture
def run(finished):
    return finished(output=OUTPUT)


@pytest.fixture
def checked(run, page, tick):
    for _ in range(2):  # A double click.
        page.post(f"/runs/{run.id}/check/")
    tick()
    return run


def verdicts(page, run):
    text = page.get(run.get_absolute_url()).text
    return dict(re.findall(r'data-field="(\w+)"[^>]* data-evidence="([\w-]+)"', text))


def test_the_price_is_shown_and_nothing_is_fetched_unasked(run, page, tick, seltz):
    assert "Check sources for $0.03" in page.get(run.get_absolute_url()).text
    tick(times=3)
    assert "fetch" not in seltz.calls and verdicts(page, run) == {}


def test_each_value_gets_its_verdict(checked, page):
    assert verdicts(page, checked) == {
        "ceo": "found",
        "revenue": "found",
        "staff": "not-found",
        "hq": "unavailable",
        "listed": "unchecked",
        "guess": "unchecked",
    }
    assert "<mark>$2.4 billion</mark>" in page.get(f"/runs/{checked.id}/value/?key=revenue").text


def test_a_page_is_paid_for_once_and_counts_towards_the_limit(checked, page, tick, seltz, analyst):
    asked = []
    seltz.fail("fetch", lambda h: (asked.append(json.loads(h.body)), h.reply(*h.answer())))
    page.post(f"/runs/{checked.id}/check/")
    tick()
    assert asked == [{"urls": ["https://a.example/gone.pdf"], "timeout_ms": 5000}]
    assert str(spending.spent(analyst).quantize(checked.cost)) == "0.52"
    assert "$0.52" in page.get("/usage/").text


def test_it_is_refused_over_the_limit_and_to_a_viewer(run, page, viewer):
    Team.change(person_limit=0.52)
    assert "monthly limit" in page.post(f"/runs/{run.id}/check/", follow=True).text
    page.force_login(viewer)
    assert page.post(f"/runs/{run.id}/check/").status_code == 403
    assert page.post(f"/runs/{run.id}/value/?key=ceo", {"verdict": "wrong"}).status_code == 403
    assert not StoredPage.objects.exists()


@pytest.mark.parametrize(("fault", "calls"), [("500-after", 7), ("400", 7), ("402", 1)])
def test_retries_are_bounded(run, page, tick, seltz, fault, calls):
    seltz.fail("fetch", *[fault] * 99)
    page.post(f"/runs/{run.id}/check/")
    tick(20, times=12)
    assert (seltz.calls.count("fetch"), verdicts(page, run)["ceo"]) == (calls, "unavailable")


def test_a_check_ends_even_if_seltz_never_takes_it(run, page, tick, seltz):
    seltz.fail("fetch", *["429"] * 99)
    page.post(f"/runs/{run.id}/check/")
    tick(3600, times=8)
    assert verdicts(page, run)["ceo"] == "unavailable"


@pytest.mark.django_db(transaction=True)
def test_a_hanging_fetch_delays_no_poll(run, page, ask, tick, seltz):
    began, release = threading.Event(), threading.Event()
    seltz.fail("fetch", lambda h: (began.set(), release.wait(30), h.reply(*h.answer())))
    page.post(f"/runs/{run.id}/check/")
    fetcher = threading.Thread(target=lambda: (leases.run("fetch"), connection.close()))
    fetcher.start()
    began.wait(30)
    other = ask("Meanwhile")
    tick(6, times=5)
    assert (fresh(other).status, seltz.calls.count("fetch")) == ("completed", 1)
    release.set()
    fetcher.join()


def test_a_batch_fetches_a_shared_page_once(analyst, page, tick):
    inner = {"schema": {"properties": {"ceo": {}, "listed": {}}}}
    schema = json.dumps({"type": "json_schema", "json_schema": inner})
    table = start_batch(analyst, "A\nQuillfeather 1\nQuillfeather 2\nNobody", schema=schema).table
    tick(6, times=4)
    url = table.get_absolute_url()
    assert "for at most $0.04" in page.get(f"{url}check/").text
    refused = page.post(f"{url}check/", {"seen": '{"highest price": "$0.01"}'})
    assert "price went from $0.01 to $0.04" in refused.text and not StoredPage.objects.exists()
    page.post(f"{url}check/", hidden(page.get(f"{url}check/")))
    tick(times=3)
    assert (StoredPage.objects.count(), page.get(url).text.count('data-evidence="found"')) == (2, 2)


def test_a_review_is_kept_beside_seltzs_value_and_exported(checked, page):
    url, before = f"/runs/{checked.id}/", fresh(checked).body.envelope
    page.post(f"{url}value/?key=hq", {"verdict": "confirmed"})
    for _ in range(2):
        page.post(
            f"{url}value/?key=hq", {"verdict": "wrong", "correction": "=4200", "note": "Typo"}
        )
    assert (Review.objects.count(), fresh(checked).body.envelope) == (2, before)
    trail = {kind: page.get(f"{url}export.{kind}?trail=1") for kind in ("csv", "docx", "md")}
    (row,) = csv.DictReader(io.StringIO(trail["csv"].content.decode("utf-8-sig")))
    assert (row["hq"], row["hq (correction)"]) == ("Oslo", "'=4200")
    assert (
        row["hq (review)"]
        == "Confirmed by analyst on 2027-03-10 | Corrected by analyst on 2027-03-10: Typo"
    )
    assert (
        row["revenue (evidence)"] == "Appears on the cited page"
        and "$2.4" in row["revenue (passage)"]
    )
    word = docx.Document(io.BytesIO(trail["docx"].content)).element.xml
    for text in (trail["md"].text, word):
        assert "corrected to =4200" in text and "reported revenue of" in text


def test_a_public_link_shows_no_page_or_note(checked, page, analyst):
    page.post(f"/runs/{checked.id}/value/?key=staff", {"verdict": "wrong", "note": "Private"})
    text = Client().get(public_links.create(checked, analyst, 1).get_absolute_url()).text
    assert not any(
        private in text for private in ("Private", "/pages/", "data-evidence", "analyst")
    )


def test_a_stored_page_is_as_safe_as_a_report(checked, page):
    StoredPage.objects.update(text="<script>alert(1)</script> ![x](https://a.example/p.png)")
    text = page.get(StoredPage.objects.exclude(fetched_at=None)[0].get_absolute_url()).text
    assert "&lt;script&gt;alert" in text and 'src="https://a.example' not in text
