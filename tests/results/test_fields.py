import json

import pytest
from hypothesis import given

from runs.results import fields, links, records, result
from runs.seltz.envelope import Output, Source
from tests.test_exactjson import documents

SOURCES = [Source(number, f"https://{number}.example/") for number in (1, 2, 3, 7)]


def output(data, text="", **grounding):
    cited = {
        path: [Source(n, f"https://own.example/{n}") for n in ids]
        for path, ids in grounding.items()
    }
    return Output(text, data if isinstance(data, str) else json.dumps(data), SOURCES, cited)


def summary(*args, **grounding):
    values = fields.read(output(*args, **grounding)).values
    return {v.path: [s.id or s.url for s in v.sources] or v.grounding for v in values}


def test_cited_uncited_and_missing():
    data = {"deals": [{"buyer": "A", "price": None, "n": 0, "ok": False, "note": ""}]}
    assert summary(data, **{"deals.0.buyer": [1, 2]}) == {
        "deals.0.buyer": [1, 2],
        "deals.0.price": "missing",
        **{f"deals.0.{key}": "uncited" for key in ("n", "ok", "note")},
    }


def test_keys_with_dots_and_digits():
    data = {"example.com": {"2023": 5}}
    assert summary(data, **{"example.com.2023": [7]}) == {"example.com.2023": [7]}


def test_an_entry_for_a_container_covers_what_is_inside():
    assert summary({"a": [1, None, 3], "ab": 1}, a=[1], **{"a.2": [2]}) == {
        "a.0": [1],
        "a.1": "missing",
        "a.2": [2, 1],
        "ab": "uncited",
    }


def test_an_unmatched_entry_is_listed():
    assert fields.read(output({"a": 1}, b=[2])).unmatched == {"b": [SOURCES[1]]}


def test_an_unlisted_source_uses_the_citations_own_address():
    assert summary({"a": 1}, a=[9]) == {"a": ["https://own.example/9"]}


def test_numbers_keep_their_digits():
    data = fields.read(output('{"a": 9007199254740993, "b": 1.50}'))
    assert [value.text for value in data.values] == ["9007199254740993", "1.50"]


@pytest.mark.parametrize(
    ("text", "kind"),
    [('[{"a": 1}]', "table"), ("[1, {}]", "items"), ("5", "value"), ('{"a"', None)],
)
def test_any_root(text, kind):
    data = fields.read(output(text))
    assert (data.root and data.root.kind) == kind and data.raw


def test_cited_sources_are_apart_from_those_only_consulted():
    read = result.read(output({"a": 1}, "Claim [7].", a=[2]))
    assert [[used.source.id for used in part] for part in (read.cited, read.consulted)] == [
        [2, 7],
        [1, 3],
    ]


@pytest.mark.parametrize(
    ("data", "fragment"),
    [
        ("Jean-Luc & Co, Ltd", "text=Jean%2DLuc%20%26%20Co%2C%20Ltd"),
        (2400000000, "text=2400000000&text=2%2C400%2C000%2C000&text=2.4%20billion"),
        ("a b c d " + "word " * 30 + "w x y z", "text=a%20b%20c%20d,w%20x%20y%20z"),
    ],
)
def test_text_fragments(data, fragment):
    spellings = fields.read(output([data])).values[0].spellings
    assert links.pointing_at("https://a.example/", spellings) == f"https://a.example/#:~:{fragment}"
    assert (
        links.pointing_at("https://a.example/#p", spellings) == f"https://a.example/#p:~:{fragment}"
    )


def test_the_host_shown_is_the_host_that_opens():
    assert links.host("https://bank.example@evil.example/") == "evil.example"
    assert not links.is_web("https://evil.example\\@bank.example/")


def test_rows_repeat_the_fields_around_a_list():
    data = {"name": "Fund", "deals": [{"name": "A", "tags": ["x", "y"]}, {"name": "B"}]}
    rows = records.rows(fields.read(output(data)).root)
    names = records.columns(rows)
    assert [{names[key]: [v.text for v in cell] for key, cell in row.items()} for row in rows] == [
        {"name": ["Fund"], "deals.name": ["A"], "tags": ["x", "y"]},
        {"name": ["Fund"], "deals.name": ["B"]},
    ]


def test_a_column_means_the_same_whichever_lists_a_result_has():
    results = [{"deals": [{"name": "a"}], "people": []}, {"deals": None, "people": [{"name": "p"}]}]
    rows = [row for data in results for row in records.rows(fields.read(output(data)).root)]
    assert set(records.columns(rows).values()) == {"deals", "deals.name", "people", "people.name"}


@given(documents)
def test_every_value_is_in_some_row(document):
    data = fields.read(output(json.dumps(document)))
    in_rows = {v.keys for row in records.rows(data.root) for cell in row.values() for v in cell}
    assert in_rows == {value.keys for value in data.values}
