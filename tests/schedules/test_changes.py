import itertools
import json
import random
import string
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runs.results import fields
from runs.schedules.changes import report_diff, values
from runs.seltz.envelope import Output, Source
from tests.test_exactjson import documents

A = {"name": "Acme", "country": "Peru", "staff": 10}
B = {"name": "Bolt", "country": "Chile", "staff": 20}


def root(data):
    return fields.read(Output("", json.dumps(data), [], {})).root


def diff(old, new):
    return [(change.kind, change.label) for change in values.between(root(old), root(new))]


def rows(columns, *lines):
    return [dict(zip(columns.split(), line, strict=True)) for line in lines]


def changed(*labels):
    return [("changed", label) for label in labels]


def plans(*prices):
    keys = [("Acme", "Basic"), ("Acme", "Pro"), ("Beta", "Basic"), ("Beta", "Pro")]
    return rows("company plan price", *((*k, p) for k, p in zip(keys, prices, strict=False)))


PLANS = plans(10, 20, 12, 30)
FIRMS = [("Acme", "Ann", "Lima", 10), ("Bolt", "Bob", "Oslo", 20)]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ([A, B], [B, A], []),
        ({"n": 1.0, "t": "New  York"}, {"t": "new york", "n": 1}, []),
        ({"n": 9007199254740993}, {"n": 9007199254740992}, changed("N")),
        ({"price": "12.50"}, {"price": "12.5"}, []),
        ({"n": 0}, {"n": False}, changed("N")),
        (
            [A, B],
            [B | {"staff": 21, "country": "Peru"}, A],
            changed("Bolt › Country", "Bolt › Staff"),
        ),
        ([A, B], [A | {"staff": None}, B], [("lost", "Acme › Staff")]),
        ({"a": None, "c": 3}, {"a": 1, "b": 2}, [("found", "A"), ("found", "B"), ("lost", "C")]),
        ({"ceo": "Ann"}, {"ceo": "Unknown"}, [("lost", "CEO")]),
        ({"rows": [{"name": "Acme"}]}, {"rows": None}, [("lost", "Acme › Name")]),
        ([{"name": "Acme"}], [{"name": None}], [("lost", "Acme › Name")]),
        (
            {"tags": ["x", "y"]},
            {"tags": ["z", "x", None]},
            [("added", "Tags"), ("removed", "Tags")],
        ),
        ({"recalls": ["x", "y"]}, {"recalls": []}, [("removed", "Recalls")] * 2),
        ({"recalls": []}, {"recalls": ["x"]}, [("added", "Recalls")]),
        ([5, 5, 3], [5, 3, 3], [("added", "Value"), ("removed", "Value")]),
        ([["a", "b"], ["c"]], [["c"], ["b", "a", "d"]], [("added", "Value")]),
    ],
)
def test_changes(old, new, expected):
    assert diff(old, new) == expected


PAIRINGS = {
    "two key columns": (
        PLANS,
        plans(12, 20, 15, 30),
        ["Acme · Basic › Price", "Beta · Basic › Price"],
    ),
    "one plan each": (
        PLANS[::2],
        plans(12, 20, 15)[::2],
        ["Acme · Basic › Price", "Beta · Basic › Price"],
    ),
    "prices as text": (
        plans("$1", "$2", "$3"),
        plans("$3", "$2", "$1"),
        ["Acme · Basic › Price", "Beta · Basic › Price"],
    ),
    "someone else's name": (
        rows("firm ceo_name city staff", *FIRMS),
        rows("firm ceo_name city staff", ("Acme", "Wren", "Lima", 10), FIRMS[1]),
        ["Acme › CEO name"],
    ),
    "no name": (
        rows("chief outfit", ("Ann", "Acme"), ("Bob", "Bolt")),
        rows("chief outfit", ("Bob", "Bolt"), ("Wren", "Acme")),
        ["Acme › Chief"],
    ),
    "years": (
        rows("sales year", (5, 2024), (6, 2025)),
        rows("sales year", (6, 2024), (5, 2025)),
        ["2024 › Sales", "2025 › Sales"],
    ),
    "only numbers": (
        rows("price gb", (5, 64), (6, 128)),
        rows("price gb", (6, 64), (7, 128)),
        ["64 › Price", "128 › Price"],
    ),
    "ids": (rows("id note", (1, "x"), (2, "y")), rows("id note", (2, "z"), (1, "x")), ["2 › Note"]),
    "row numbers": ([{"id": 1} | A, {"id": 2} | B], [{"id": 1} | B, {"id": 2} | A], []),
    "ranks": (
        rows("rank firm", (1, "X"), (2, "Y")),
        rows("rank firm", (1, "Y"), (2, "X")),
        ["Y › Rank", "X › Rank"],
    ),
    "a row said twice": ([A, B], [A, B, A], []),
    "one of two equal rows": ([A, A, B], [A, B, A | {"staff": 11}], ["Acme › Staff"]),
    "a legal form": (
        [A],
        [A | {"name": "Acme, Inc.", "staff": 11}],
        ["Acme, Inc. › Name", "Acme, Inc. › Staff"],
    ),
    "a longer name": ([A, B], [A | {"name": "Acme Robots"}, B], ["Acme Robots › Name"]),
    "a new name at the same address": (
        [A | {"website": "a.example"}],
        [B | {"website": "a.example"}],
        ["Bolt › Name", "Bolt › Country", "Bolt › Staff"],
    ),
    "a new name and nothing else": (
        rows("firm ceo city staff", *FIRMS),
        rows("firm ceo city staff", ("Zenith", "Ann", "Lima", 10), FIRMS[1]),
        ["Zenith › Firm"],
    ),
    "nested tables": (
        [A | {"plans": rows("plan price", ("Basic", 1), ("Pro", 2))}, B],
        [B, A | {"plans": rows("plan price", ("Pro", 1), ("Basic", 1))}],
        ["Acme › Plans › Pro › Price"],
    ),
}


@pytest.mark.parametrize(("old", "new", "labels"), PAIRINGS.values(), ids=PAIRINGS)
def test_rows_are_paired_and_named_by_their_key(old, new, labels):
    assert diff(old, new) == changed(*labels)


def test_a_row_is_known_with_part_of_its_key_missing():
    found = diff(PLANS, [PLANS[0] | {"plan": None}, *PLANS[1:3], PLANS[3] | {"company": None}])
    assert found == [("lost", "Acme › Plan"), ("lost", "Pro › Company")]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ([A], [A | {"name": "Bolt"}]),
        ([A | {"name": "Model 3"}], [A | {"name": "Model 5"}]),
        ([A | {"name": "Acme Power"}], [A | {"name": "Apex Power"}]),
        (PLANS[:3], [*PLANS[:2], PLANS[2] | {"company": "Gamma"}]),
        (rows("year sales", (2023, 5), (2024, 6)), rows("year sales", (2024, 6), (2025, 5))),
    ],
)
def test_another_row_with_the_same_figures_is_not_a_rename(old, new):
    assert {kind for kind, _ in diff(old, new)} == {"added", "removed"}


@pytest.mark.parametrize(
    ("old", "new", "is_change"),
    [
        ("4,200 employees", "4200 employees", False),
        ("$10/month", "$10.00 / month", False),
        ("About $2.4 billion, as of 2024-03-05", "about $2.4bn, as of March 5, 2024.", False),
        ("1,000-5,000", "1000-5000", False),
        ("2.50 kg", "2.5 kg", False),
        ("$2.50", "$2.5", False),
        ("4,200", 4200, False),
        ("Makes robots [1].", "Makes robots [2].", False),
        ("3.1", "3.10", True),
        ("Python 3.1", "Python 3.10", True),
        ("$10/month", "$10/year", True),
        ("$2.4bn", "€2.4bn", True),
        ("5%", "-5%", True),
        ("007", "7", True),
    ],
)
def test_spelling_is_no_change(old, new, is_change):
    assert diff({"a": old}, {"a": new}) == changed("A") * is_change


@pytest.mark.parametrize(
    "key", [["name"], ["outfit"], ["company", "plan"], ["region", "firm", "year"]], ids=" ".join
)
def test_changing_some_values_of_a_shuffled_table_gives_just_those(key):
    dice = random.Random(1)
    pools = {
        "ceo_name": [f"Chief {letter}" for letter in string.ascii_uppercase],
        "city": ["Lima", "Oslo", "Pune"],
        "price": range(10, 20),
        "fee": [f"${n}/month" for n in range(9)],
        "listed": [True, False],
    }
    for _ in range(60):
        parts = [range(2020, 2023) if c == "year" else ["Ash", "Box", "Elm", "Fir"] for c in key]
        every = list(itertools.product(*parts))
        others = dice.sample(list(pools), dice.randint(1, len(pools)))
        old = [
            dict(zip(key, names, strict=True)) | {c: dice.choice(pools[c]) for c in others}
            for names in dice.sample(every, dice.randint(1, min(len(every), 12)))
        ]
        new, cells = [dict(row) for row in old], list(itertools.product(range(len(old)), others))
        edits = dice.sample(cells, dice.randint(0, len(cells)))
        for at, column in edits:
            new[at][column] = dice.choice([v for v in pools[column] if v != old[at][column]])
        found = values.between(root(old), root(shuffled(new, dice)))
        assert sorted((c.kind, c.old and c.old.keys) for c in found) == changed(*sorted(edits))


def test_two_thousand_rows_are_compared_in_moments():
    old = rows("company plan price", *((f"Firm {n // 2}", "AB"[n % 2], n) for n in range(2000)))
    new = [row | {"price": row["price"] + 1} for row in reversed(old)]
    started = time.process_time()
    assert len(diff(old, new)) == 2000
    assert time.process_time() - started < 3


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
