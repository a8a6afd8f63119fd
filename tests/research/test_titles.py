from runs.models import Run
from tests.conftest import fresh
from tests.support.forms import hidden

PROMPT = "Quillfeather, for the takeover that we must not mention"


def found(page, words):
    return page.get("/runs/", {"q": words}).text.count("data-run=")


def test_a_title_stands_in_for_the_question(finished, page):
    run = finished(PROMPT)
    page.post(f"/runs/{run.id}/title/", {"title": "Market  briefing"})
    listed = page.get("/runs/").text
    assert "Market briefing" in listed and "takeover" not in listed
    assert "takeover" in page.get(run.get_absolute_url()).text
    page.post(f"/runs/{run.id}/title/", {"title": ""})
    assert fresh(run).title == PROMPT


def test_search_follows_the_title_before_and_after_the_report(ask, tick, page):
    run = ask(PROMPT)
    page.post(f"/runs/{run.id}/title/", {"title": "Aardvark"})
    tick(6, times=4)
    assert found(page, "aardvark takeover Marlowe") == 1
    page.post(f"/runs/{run.id}/title/", {"title": "Zebra"})
    assert (found(page, "aardvark"), found(page, "zebra takeover Marlowe")) == (0, 1)


def test_the_same_question_asked_again_keeps_its_title(finished, page):
    run = finished(PROMPT)
    page.post(f"/runs/{run.id}/title/", {"title": "Briefing"})
    for query in (PROMPT, "Another"):
        page.post("/runs/new/", {"query": query, "previous": run.id})
    assert [run.title for run in Run.objects.order_by("id")] == ["Briefing", "Briefing", "Another"]


def test_only_its_owner_renames_it_and_not_unseen(ask, page, admin_client, colleague):
    url = f"/runs/{ask().id}/title/"
    opened = hidden(page.get(url))
    admin_client.post(url, {"title": "Theirs"})
    assert "to “Theirs”" in page.post(url, opened | {"title": "Mine"}).text
    page.force_login(colleague)
    assert page.post(url, {"title": "Mine"}).status_code == 403
    assert Run.objects.get().title == "Theirs"
