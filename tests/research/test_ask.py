import json
import re
from decimal import Decimal

import pytest

from runs.models import Run, SavedQuestion
from runs.research.examples import EXAMPLES
from tests.conftest import fresh
from tests.support.forms import hidden

SCHEMA = {"type": "object", "properties": {"z": {"type": "string"}, "a": {"type": "string"}}}


def test_the_permalink_exists_before_seltz_is_asked(page, seltz):
    reply = page.post("/runs/new/", {"query": "Line one\r\nline two", "effort": "high"})
    run = Run.objects.get()
    assert (reply.url, run.body.query, run.cost) == (f"/runs/{run.id}/", "Line one\nline two", 1)
    assert 'data-status="queued"' in page.get(reply.url).text
    assert seltz.calls == []


@pytest.mark.parametrize("wrapped", [False, True])
def test_a_schema_may_be_bare_or_wrapped(page, wrapped):
    wrapper = {"type": "json_schema", "json_schema": {"name": "result", "schema": SCHEMA}}
    page.post(
        "/runs/new/", {"query": "q", "output_schema": json.dumps(wrapper if wrapped else SCHEMA)}
    )
    assert Run.objects.get().body.output_schema == json.dumps(wrapper)


def test_a_form_sent_twice_is_one_run_but_an_edited_one_is_another(page):
    token = re.search(r'name="token" value="(\w+)"', page.get("/runs/new/").text)[1]
    urls = [page.post("/runs/new/", {"query": q, "token": token}).url for q in ("a", "a", "b")]
    assert urls[0] == urls[1] != urls[2]


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("output_schema", '{\n"a": <b>', "Line 2, column 6"),
        ("query", " ", "Write the question"),
        ("query", "x" * 20_001, "at most 20000"),
        ("query", "a\0", "Null characters"),
        ("effort", "heroic", "valid choice"),
    ],
)
def test_bad_input_is_explained_and_nothing_typed_is_lost(page, field, value, message):
    typed = {"query": "<my question>", "output_schema": '{"type": "json_object"}'} | {field: value}
    text = page.post("/runs/new/", typed).text
    assert message in text
    assert field == "query" or "&lt;my question&gt;" in text
    assert field == "output_schema" or "json_object" in text
    assert not Run.objects.exists()


@pytest.mark.parametrize("number", range(1, len(EXAMPLES) + 1))
def test_examples_fill_the_form_and_are_valid(page, number):
    assert f"/runs/new/?example={number}" in page.get("/runs/").text
    example = EXAMPLES[number - 1]
    assert example.query in page.get(f"/runs/new/?example={number}").text
    assert page.post("/runs/new/", example._asdict()).status_code == 302


def test_a_rejection_is_explained_and_can_be_edited(finished, page):
    run = finished("Quillfeather [sandbox: 400]", SCHEMA, "low")
    assert (run.status, run.cost) == ("rejected", 0)
    text = page.get(run.get_absolute_url()).text
    assert "refused this" in text and "Nothing was charged" in text and f"?from={run.id}" in text
    form = page.get(f"/runs/new/?from={run.id}").text
    assert "[sandbox: 400]" in form and 'value="low" checked' in form


def test_editing_a_run_that_waits_for_the_key_replaces_it(finished, page):
    run = finished("[sandbox: 401]")
    assert "Edit and send again" in page.get(run.get_absolute_url()).text
    page.post("/runs/new/", {"query": "Edited", "previous": run.id})
    assert fresh(run).status == "cancelled"


def test_a_line_break_counts_as_one_character(page):
    page.post("/runs/new/", {"query": "x\r\n" * 9_999 + "xx"})
    assert len(Run.objects.get().body.query) == 20_000


def test_a_price_that_has_moved_spends_nothing(page, settings):
    form = hidden(page.get("/runs/new/")) | {"query": "Kept", "effort": "low"}
    settings.SELTZ_PRICES = settings.SELTZ_PRICES | {"low": Decimal(9)}
    refused = page.post("/runs/new/", form)
    assert "$9.00" in refused.text and "Kept" in refused.text and not Run.objects.exists()
    page.post("/runs/new/", form | hidden(refused))
    assert Run.objects.get().cost == 9


def efforts_on(response):
    found = re.findall(r'name="effort" value="(\w*)"( checked)?><span>(.*?) <', response.text)
    return {label: value for value, _, label in found}, [label for _, on, label in found if on]


@pytest.mark.parametrize("effort", ["", "medium"])
def test_one_choice_means_medium(page, clock, effort):
    page.post("/runs/new/", {"query": "q", "effort": effort})
    page.post("/questions/new/", {"name": "n", "query": "q", "effort": effort})
    run, saved = Run.objects.get(effort=effort), SavedQuestion.objects.get()
    offered = {"Low": "low", "Medium": "", "High": "high", "Max": "max"}
    for url in (f"/runs/new/?from={run.id}", f"/questions/{saved.id}/edit/"):
        assert efforts_on(page.get(url)) == (offered, ["Medium"])


def test_levels_that_are_new_to_us_get_no_time(page, settings):
    settings.SELTZ_PRICES = {"high": Decimal(1), "deep": Decimal(3)}
    form = page.get("/runs/new/")
    assert list(efforts_on(form)[0]) == ["Seltz’s default", "High", "Deep"]
    assert form.text.count("Time not known") == 2


@pytest.mark.parametrize(
    ("posted", "is_open"),
    [
        ({}, False),
        ({"action": "check"}, False),
        ({"action": "add"}, True),
        ({"output_schema": '{"type": "object"}'}, True),
        ({"output_schema": "{"}, True),
    ],
)
def test_structured_data_is_folded_until_it_is_used(page, posted, is_open):
    form = page.post("/runs/new/", {"query": ""} | posted)
    assert ('<details id="structured" open>' in form.text) == is_open
