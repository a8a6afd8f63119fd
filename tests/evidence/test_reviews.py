import json
import re

import pytest
from django.test import Client

from runs.evidence import corrections
from runs.exactjson import Number
from runs.models import Notification, Review, ShareLink
from tests.support.forms import hidden

TYPES = {"ceo": "string", "staff": "integer", "growth": "number", "listed": "boolean"}
SCHEMA = {"properties": {name: {"type": [kind, "null"]} for name, kind in TYPES.items()}}
DATA = {"ceo": "Odile Fenwhistle", "staff": 4217, "growth": None, "listed": True}
NOTE = "internal, do not tell the client"


@pytest.fixture
def run(finished):
    """Never checked, and with no citation."""
    return finished("A private prompt", SCHEMA, output={"text": "Prose.", "structured": DATA})


@pytest.fixture
def theirs(colleague):
    (client := Client()).force_login(colleague)
    return client


def review(client, run, key="ceo", **fields):
    return client.post(f"/runs/{run.id}/value/?key={key}", fields)


def shown(client, url):
    """Each value's text, as the page gives it."""
    pattern = r'data-field="(\w+)".*?class="text".*?>(.*?)<'
    return dict(re.findall(pattern, client.get(url).text))


def ceo(page, run):
    return shown(page, run.get_absolute_url())["ceo"]


@pytest.mark.parametrize(
    "fields",
    [
        {"verdict": "confirmed"},
        {"verdict": "note", "note": "Agreed"},
        {"verdict": "wrong", "note": "Agreed"},
        {"note": "Agreed"},
    ],
)
def test_a_colleague_does_not_erase_a_correction(run, page, theirs, fields):
    review(page, run, verdict="wrong", correction="Wren Newcomer", source_url="https://a.example/x")
    assert review(theirs, run, **fields).status_code == 302
    assert (ceo(page, run), Review.objects.count()) == ("Wren Newcomer", 2)
    assert 'href="https://a.example/x#:~:text=Wren' in page.get(run.get_absolute_url()).text


@pytest.mark.parametrize(
    "fields", [{"verdict": "confirmed"}, {"verdict": "reopened"}, {"correction": "My own"}]
)
def test_a_press_on_a_page_from_before_the_correction_does_nothing(run, page, theirs, fields):
    opened = hidden(theirs.get(f"/runs/{run.id}/value/?key=ceo"))
    review(page, run, verdict="wrong", correction="Wren Newcomer")
    text = review(theirs, run, **opened, **fields, note="My note").text
    assert all(words in text for words in ("Nothing was done", "Wren Newcomer", "My note"))
    assert Review.objects.count() == 1


def test_a_colleagues_note_does_not_outdate_the_page(run, page, theirs):
    opened = hidden(page.get(f"/runs/{run.id}/value/?key=ceo"))
    review(theirs, run, note="Looking into it")
    for _ in range(2):
        assert review(page, run, **opened, correction="Wren Newcomer").status_code == 302
    assert (ceo(page, run), Review.objects.count()) == ("Wren Newcomer", 2)


@pytest.mark.parametrize(
    ("fields", "now"), [({"verdict": "reopened"}, DATA["ceo"]), ({"correction": "Kit"}, "Kit")]
)
def test_whoever_corrected_it_is_told_when_that_is_undone(run, page, theirs, analyst, fields, now):
    review(page, run, correction="Wren Newcomer")
    review(theirs, run, verdict="confirmed")
    review(theirs, run, **fields)
    told = Notification.objects.get(title__startswith="Review")
    assert told.user == analyst and now in told.detail and "colleague" in told.detail
    assert ceo(page, run) == now


def test_confirming_does_not_bring_back_a_withheld_value(run, page, theirs):
    review(page, run, verdict="wrong")
    assert "nothing to confirm" in review(theirs, run, verdict="confirmed").text
    assert ceo(page, run) == "Withheld"


@pytest.mark.parametrize(
    ("text", "kind", "value"),
    [
        ("8,200", "integer", Number("8200")),
        ("8 200", "integer", Number("8200")),
        ("$2.4 billion", "number", Number("2400000000")),
        ("-1.50%", "number", Number("-1.50")),
        ("9007199254740993", "number", Number("9007199254740993")),
        ("No.", "boolean", False),
        ("14 March 2025", "date", "2025-03-14"),
        ("007", "string", "007"),
    ],
)
def test_a_correction_has_its_fields_type(text, kind, value):
    assert corrections.parse(text, kind) == value


@pytest.mark.parametrize(
    ("key", "fields", "message"),
    [
        ("staff", {"correction": "8.5"}, "takes a whole number"),
        ("growth", {"correction": "10 to 12"}, "takes a number"),
        ("growth", {"correction": "€1.2bn"}, "own unit"),
        ("staff", {"correction": "12%"}, "own unit"),
        ("staff", {"correction": "8.000"}, "two ways"),
        ("listed", {"correction": "Since June"}, "takes yes or no"),
        ("ceo", {"correction": "Kit", "source_url": "javascript:x"}, "starts with https://"),
        ("ceo", {"correction": "Kit", "verdict": "confirmed"}, "Save it, or clear it"),
    ],
)
def test_a_correction_that_does_not_fit_is_explained_and_kept(run, page, key, fields, message):
    text = review(page, run, key, **fields).text
    assert message in text and f'value="{fields["correction"]}"' in text
    assert not Review.objects.exists()


@pytest.mark.parametrize(
    ("is_new", "expected"),
    [(True, ["Wren Newcomer", "Withheld", "18.5", "Yes"]), (False, [*["Withheld"] * 3, "Yes"])],
)
def test_a_public_link_gives_current_values_and_nothing_of_the_team(run, page, is_new, expected):
    page.post(f"/runs/{run.id}/share/", {"days": 7})
    ShareLink.objects.update(shows_corrections=is_new)
    page.post(f"/runs/{run.id}/title/", {"title": "Briefing"})
    review(page, run, correction="Wren Newcomer", note=NOTE, source_url="https://a.example/wren")
    review(page, run, "staff", verdict="wrong")
    review(page, run, "growth", correction="18.5%")
    url = ShareLink.objects.get().get_absolute_url()
    assert list(shown(Client(), url).values()) == expected
    text = Client().get(url).text
    assert "go by the data" in text and "Briefing" in text and ("wren" in text.lower()) == is_new
    for private in (
        NOTE,
        "analyst",
        "Odile",
        "4217",
        "private prompt",
        "Raw JSON",
        json.dumps(DATA),
    ):
        assert private not in text


def test_a_finished_runs_page_wakes_for_its_own_reviews_only(run, page, theirs, ask):
    url = run.get_absolute_url()
    stamp = re.search(r'id="refresher".*data-seen="([^"]*)"', page.get(url).text)[1]
    headers = {"HX-Request": "true", "X-Seen": stamp}
    ask("Other work")
    assert page.get(url, headers=headers).status_code == 204
    review(theirs, run, correction="Kit")
    assert ">Kit<" in page.get(url, headers=headers).text


def test_a_correction_is_not_lost_to_mark_wrong_or_to_being_typed_again(run, page, theirs):
    review(page, run, correction="Wren", source_url="https://a.example/x")
    assert "It has a correction" in review(theirs, run, verdict="wrong").text
    review(theirs, run, correction="Wren")
    assert Review.objects.last().source_url == "https://a.example/x"
