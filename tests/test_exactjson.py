import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runs import exactjson

text = st.text(st.characters(codec="utf-8", exclude_characters="\0"))
documents = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | text,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(text, inner, max_size=4),
    max_leaves=12,
)


@given(documents, st.sampled_from([0, 2]))
def test_round_trip_agrees_with_the_standard_library(document, indent):
    written = exactjson.dumps(exactjson.loads(json.dumps(document)), indent)
    assert written == json.dumps(document, ensure_ascii=False, indent=indent or None)


def test_digits_and_order_survive():
    source = '{"z": 9007199254740993, "a": 1.50, "m": 1E3, "big": ' + "7" * 5000 + "}"
    assert exactjson.dumps(exactjson.loads(source)) == source


def test_unstorable_characters_are_replaced_and_pairs_kept():
    value = exactjson.loads(r'{"a\u0000": ["x\ud800y", "\ud83d\ude00", "\\u0000"]}')
    assert value == {"a\ufffd": ["x\ufffdy", "😀", r"\u0000"]}


def test_very_deep_json_is_kept_as_text_beside_its_neighbours():
    value = exactjson.loads('{"deep": ' + "[" * 50_000 + "]" * 50_000 + ', "next": "]["}')
    assert value["next"] == "]["
    assert exactjson.dumps(value).count("[") == 50_001


@pytest.mark.parametrize("broken", ["", "{", "[" * 50_000, '{"a": "b', "[1,]"])
def test_broken_json_is_a_value_error(broken):
    with pytest.raises(ValueError):
        exactjson.loads(broken)
