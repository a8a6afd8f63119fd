import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runs.results import fields
from runs.schedules.changes import report_diff, values
from runs.seltz.envelope import Output, Source
from tests.test_exactjson import documents

A = {"name": "Acme", "country": "Peru", "staff": 10}
B = {"name": "Bolt", "country": "Chile", "staff": 20}


def diff(old, new):
    roots = (fields.read(Output("", json.dumps(data), [], {})).root for data in (old, new))
    return [(change.kind, change.label) for change in values.between(*roots)]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ([A, B], [B, A], []),
        ({"n": 1.0, "t": "New  York"}, {"t": "new york", "n": 1}, []),
        ({"n": 9007199254740993}, {"n": 9007199254740992}, [("changed", "n")]),
        ({"n": 0}, {"n": False}, [("changed", "n")]),
        (
            [A, B],
            [B | {"staff": 21, "country": "Peru"}, A],
            [("changed", "Bolt › country"), ("changed", "Bolt › staff")],
        ),
        ([A], [A | {"name": "Acme Inc"}], [("changed", "Acme Inc › name")]),
        ([A, B], [A | {"staff": None}, B], [("lost", "Acme › staff")]),
        ({"a": None}, {"a": 1, "b": 2}, [("found", "a"), ("added", "b")]),
        ({"tags": ["x", "y"]}, {"tags": ["z", "x"]}, [("added", "tags"), ("removed", "tags")]),
        ({"tags": ["x"]}, {"tags": []}, [("lost", "tags")]),
        ({"ceo": "Ann"}, {"ceo": "Unknown"}, [("lost", "ceo")]),
        (
            ["Makes robots [1].", "$2.4 billion", "2024-03-05"],
            ["Makes robots [2].", "$2.4bn", "March 5, 2024"],
            [],
        ),
        (
            {"a": "$2.4bn", "b": "007"},
            {"a": "€2.4bn", "b": "7"},
            [("changed", "a"), ("changed", "b")],
        ),
        ([{"id": 1} | A, {"id": 2} | B], [{"id": 1} | B, {"id": 2} | A], []),
        (
            [{"rank": 1, "firm": "X"}, {"rank": 2, "firm": "Y"}],
            [{"rank": 1, "firm": "Y"}, {"rank": 2, "firm": "X"}],
            [("changed", "Y › rank"), ("changed", "X › rank")],
        ),
        ({"rows": [{"name": "Acme"}]}, {"rows": None}, [("lost", "rows › Acme › name")]),
    ],
)
def test_changes(old, new, expected):
    assert diff(old, new) == expected


def test_another_company_in_the_same_country_is_not_a_rename():
    assert {kind for kind, _ in diff([A], [A | {"name": "Bolt"}])} == {"added", "removed"}


def shuffled(data, dice):
    if isinstance(data, list):
        return dice.sample([shuffled(item, dice) for item in data], len(data))
    return {k: shuffled(v, dice) for k, v in data.items()} if isinstance(data, dict) else data


@given(documents, st.integers())
def test_order_is_never_a_change(document, seed):
    assert diff(document, shuffled(document, random.Random(seed))) == []


def test_the_report_diff_shows_words_and_ignores_footnotes_and_formatting():
    sources = [Source(1, "a"), Source(2, "b")]
    old = Output(
        "# Title\n\nSame **here** [1].\n\nSales rose by 5% last year [1].", "", sources, {}
    )
    new = Output("## Title\n\nSame here.[2]\n\nSales rose by 7% last year [2].", "", sources, {})
    assert report_diff.between(old, new) == [
        2,
        [("same", "Sales rose by"), ("del", "5%"), ("ins", "7%"), ("same", "last year.")],
    ]
