import csv
import io
import re
from decimal import Decimal

import docx
import pytest
from django.test import Client
from markdown_it import MarkdownIt

from runs.models import Check, Review, ShareLink
from runs.sharing import public_links
from tests.support.forms import hidden
from tests.support.tables import start_batch

PAGES = ["quillfeather-robotics-profile", "quillfeather-robotics-annual-results", "gone.pdf"]
WRONG = "Quillfeather Robotics reported revenue of $9.1 billion."
REPORT = f"""Quillfeather Robotics is led by Odile Fenwhistle [1]. {WRONG[:-1]} [2].

Penguins migrate across glaciers during polar winters [1]. It has a plant in Oslo [3].

A sentence with no source."""
OUTPUT = {
    "text": REPORT,
    "sources": [{"id": n, "url": f"https://a.example/{slug}"} for n, slug in enumerate(PAGES, 1)],
}
CORRECTION = {
    "verdict": "wrong",
    "correction": "It was <b>$2.4</b> billion.",
    "source_url": "https://b.example/filing",
    "note": "do not tell",
}


@pytest.fixture
def run(finished):
    return finished(output=OUTPUT)


@pytest.fixture
def checked(run, page, tick):
    page.post(f"/runs/{run.id}/check/")
    tick()
    return run


def evidence(html):
    return re.findall(r'data-claim="\d+"[^>]*data-evidence="([\w-]+)"', html)


def test_only_claims_with_something_to_report_are_marked(checked, page):
    html = page.get(checked.get_absolute_url()).text
    assert evidence(html) == ["found", "not-found", "not-found", "unavailable"]
    assert re.findall(r'class="sign doubt.*?<span>(.*?)</span>', html) == [
        "$9.1 billion is not on the cited page",
        "No passage on the cited page resembles it",
        "A cited page could not be read",
    ]
    assert not re.search(r"\b(supported|true)\b", re.sub("<[^>]*>", "", html))
    assert re.search(r'id="source-2".*?<strong[^>]*>Quillfeather Robotics', html, re.DOTALL)
    assert Check.objects.get().open_values == 3


def test_the_panel_shows_the_best_passages_and_links_into_the_stored_copy(checked, page):
    html = page.get(f"/runs/{checked.id}/claims/1/").text
    passages = re.findall(r"data-passage>(.*?)</figure>", html, re.DOTALL)
    assert 1 <= len(passages) <= 3 and "<mark>Odile Fenwhistle</mark>" in passages[0]
    assert page.get(re.search(r'href="(/pages/\d+/)#:~:text=', passages[0])[1]).status_code == 200
    assert page.get(f"/runs/{checked.id}/claims/5/").status_code == 404


def test_the_panel_finds_the_passages_of_a_claim_in_any_words(finished, page, tick):
    text = 'Quillfeather’s "chief" executive \\\\ is Odile Fenwhistle, 100% sûr 😀 [1].'
    run = finished(output=OUTPUT | {"text": text})
    page.post(f"/runs/{run.id}/check/"), tick()
    assert "<mark>Odile Fenwhistle</mark>" in page.get(f"/runs/{run.id}/claims/1/").text


def test_a_long_value_gets_passages_too(finished, page, tick):
    about = (
        "Quillfeather Robotics is a company that is led by Odile Fenwhistle, its chief executive"
    )
    cited = [{"field": "about", "citations": [{"source_id": 1}]}]
    run = finished(output=OUTPUT | {"structured": {"about": about}, "grounding": cited})
    page.post(f"/runs/{run.id}/check/")
    tick()
    html = page.get(f"/runs/{run.id}/value/?key=about").text
    assert "A passage on the cited page resembles it" in html and "data-passage" in html
    assert len(evidence(page.get(run.get_absolute_url()).text)) == 4


def test_a_claim_whose_page_was_not_paid_for_is_not_called_unreadable(finished, page, tick):
    run = finished(output=OUTPUT, check_budget=Decimal("0.01"))
    tick(times=2)
    html = page.get(run.get_absolute_url()).text
    assert evidence(html) == ["found", "not-found"] and "Check 2 more pages" in html
    page.post(f"/runs/{run.id}/check/")
    tick()
    assert len(evidence(page.get(run.get_absolute_url()).text)) == 4


def test_a_wrong_claim_says_so_wherever_it_goes(checked, page, analyst):
    page.post(f"/runs/{checked.id}/claims/2/", CORRECTION)
    page.post(f"/runs/{checked.id}/claims/3/", {"verdict": "wrong"})
    link = public_links.create(checked, analyst, 7)
    public = Client().get(link.get_absolute_url()).text
    markdown = page.get(f"/runs/{checked.id}/export.md").text
    for html in (public, MarkdownIt("js-default").render(markdown)):
        assert re.search(rf"<(del|s)>{re.escape(WRONG[:-1])}", html)
        assert "Corrected by the team: It was &lt;b&gt;$2.4&lt;/b&gt; billion." in html
        assert "Marked wrong by the team" in html and CORRECTION["source_url"] in html
        assert "do not tell" not in html and "cited page" not in html and "/claims/" not in html
    word = docx.Document(io.BytesIO(page.get(f"/runs/{checked.id}/export.docx").content))
    runs = [run for paragraph in word.paragraphs for run in paragraph.runs]
    assert WRONG[:-1] in [run.text for run in runs if run.font.strike]
    assert any(CORRECTION["correction"] in run.text for run in runs if run.italic)

    trail = page.get(f"/runs/{checked.id}/export.md?trail=1").text
    assert re.search(r"\| Claim 2 \|.*not on the cited page.*do not tell.*revenue", trail)
    ShareLink.objects.update(shows_corrections=False)
    assert "It was" not in Client().get(link.get_absolute_url()).text


def test_a_wrong_claim_is_named_in_a_table_export(analyst, page, tick):
    table = start_batch(analyst, "A\nQuillfeather").table
    tick(6, times=5)
    page.post(f"/runs/{table.rows.get().answers.get().run_id}/claims/1/", CORRECTION)
    text = b"".join(page.get(f"/tables/{table.id}/export.csv")).decode("utf-8-sig")
    (row,) = csv.DictReader(io.StringIO(text))
    assert "Corrected by the team: It was" in row["Report"].partition("\n")[0]


def test_a_review_acts_once_on_what_was_seen_and_not_for_a_viewer(run, page, colleague, viewer):
    url, theirs = f"/runs/{run.id}/claims/1/", Client()
    stale = hidden(page.get(url))
    theirs.force_login(colleague)
    for _ in range(2):
        theirs.post(url, CORRECTION)
    assert "Nothing was done" in page.post(url, stale | {"verdict": "confirmed"}).text
    theirs.force_login(viewer)
    assert theirs.post(url, {"verdict": "reopened"}).status_code == 403
    assert Review.objects.count() == 1


def test_a_tables_reports_are_checked_too(analyst, page, tick):
    table = start_batch(analyst, "A\nQuillfeather").table
    tick(6, times=5)
    page.post(f"/tables/{table.id}/check/")
    tick(times=3)
    assert evidence(page.get(table.rows.get().answers.get().run.get_absolute_url()).text)
