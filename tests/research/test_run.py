import pytest

from runs.evidence import reading
from runs.models import Body, Notification, RunDrawing
from runs.research import drawing, status_text
from runs.worker import leases
from tests.sandbox.test_sandbox import PAIRS


@pytest.mark.parametrize(("status", "reason"), PAIRS)
def test_each_ending_has_its_own_words(finished, page, status, reason):
    run = finished(f"Quillfeather [sandbox: {status} {reason}]")
    text = page.get(run.get_absolute_url()).text
    assert status_text.ENDINGS[status, reason].headline in text
    assert f'data-status="{status}"' in text
    assert ("Partial" in text) == (status == "completed" and reason != "finished")


def test_a_completed_run_without_text_says_so(finished, page):
    assert "Seltz returned no report" in page.get(finished(output={}).get_absolute_url()).text


def test_text_from_people_and_seltz_stays_text(finished, page, admin_client):
    evil = '"><script>alert(1)</script>'
    run = finished(
        evil,
        output={
            "text": f"# {evil}\n{evil} [1]",
            "structured": {evil: evil, "rows": [{evil: evil}]},
            "sources": [
                {"id": 1, "url": f"https://a.example/{evil}"},
                {"id": 2, "url": "javascript:x"},
            ],
            "grounding": [{"field": f"{evil}x", "citations": [{"source_id": 9, "url": evil}]}],
        },
    )
    for url in ("/runs/", run.get_absolute_url(), f"/runs/new/?from={run.id}", f"/runs/?q={evil}"):
        text = page.get(url).text
        assert "<script>alert" not in text and 'href="javascript' not in text
    assert "<script>alert" not in admin_client.get(f"/admin/runs/run/{run.id}/change/").text


@pytest.mark.parametrize("run_id", ["1", "9" * 40, "x"])
def test_an_unknown_run_is_not_found(page, run_id):
    assert page.get(f"/runs/{run_id}/").status_code == 404


@pytest.mark.parametrize("is_announced_first", [True, False])
def test_a_run_watched_to_its_end_leaves_nothing_unread(ask, tick, page, clock, is_announced_first):
    run = ask()
    tick()
    clock.shift(11)
    tick() if is_announced_first else leases.run("poll")
    assert "Port Marlowe" in page.get(run.get_absolute_url(), headers={"HX-Request": "true"}).text
    tick()
    assert Notification.objects.get().is_read


def test_the_worker_draws_a_result_ahead(finished, page, tick):
    run = finished(output={"text": "It grew [1].", "sources": [{"id": 1, "url": "https://a.b"}]})
    tick()
    Body.objects.update(reply="")  # The page has no need to read it.
    reading._cached.cache_clear()
    assert "It grew" in page.get(run.get_absolute_url()).text
    RunDrawing.objects.update(version="of other code")
    assert "It grew" not in page.get(run.get_absolute_url()).text
    assert drawing.due().exists()


def test_a_review_shows_before_and_after_it_is_drawn(finished, page, tick):
    run = finished("Quillfeather")
    tick()
    page.post(f"/runs/{run.id}/claims/1/", {"correction": "<slot end>"})
    for is_outdated in (True, False):
        assert drawing.due().exists() == is_outdated
        assert "team: &lt;slot end&gt;" in page.get(run.get_absolute_url()).text
        tick()
