import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from runs.schemas import check
from tests.schemas.test_check import places, repair_all, wrapped

TEXT = {"type": "string"}
CLOSED = {"type": "object", "additionalProperties": False}
NOTHING = {"type": "string", "minLength": 2, "maxLength": 1}


def holding(field, required=("a",), **more):
    return {"type": "object", "properties": {"a": field}, "required": list(required), **more}


@pytest.mark.parametrize(
    ("field", "keyword", "repaired"),
    [
        (
            CLOSED | {"properties": {"ceo": TEXT}, "required": ["city"]},
            "required",
            {"required": []},
        ),
        (
            CLOSED | {"properties": {"name": TEXT}, "required": ["nmae"]},
            "required",
            {"required": ["name"]},
        ),
        (
            CLOSED | {"propertes": {"b": TEXT}, "required": ["b"]},
            "propertes",
            {"properties": {"b": TEXT}},
        ),
        ({"type": "object", "Properties": {"b": TEXT}}, "Properties", {"properties": {"b": TEXT}}),
        (holding(False), "required", {"required": []}),
        (holding(TEXT, maxProperties=0), "maxProperties", {}),
        (TEXT | {"enum": []}, "enum", TEXT),
        (TEXT | {"enum": [1, 2]}, "type", {"type": "integer"}),
        ({"type": "integer", "const": 1.5}, "type", {"type": "number"}),
        ({"enum": ["x"], "const": "y"}, "const", {"enum": ["x"]}),
        ({"type": "number", "minimum": 9, "maximum": 1}, "minimum", {"minimum": 1, "maximum": 9}),
        ({"type": "number", "minimum": 1, "exclusiveMaximum": 1}, "exclusiveMaximum", {}),
        ({"type": "integer", "minimum": 0.2, "maximum": 0.8}, "maximum", {}),
        (NOTHING, "minLength", {"minLength": 1}),
        ({"type": "array", "minItems": 1, "items": NOTHING}, "items.minLength", {}),
        ({"anyOf": [NOTHING]}, "anyOf.0.minLength", {}),
        ({"$ref": "#"}, "$ref", {"anyOf": [{"$ref": "#"}, {"type": "null"}]}),
    ],
)
def test_what_nothing_satisfies_is_blocked_and_repaired(field, keyword, repaired):
    wrapper = wrapped(holding(field))
    assert places(wrapper, True) == [f"properties.a.{keyword}"]
    assert repaired.items() <= repair_all(wrapper)["properties"]["a"].items()
    assert check.problems(wrapper) == []


def test_a_fault_is_followed_through_a_reference():
    schema = holding({"$ref": "#/$defs/A"}, **{"$defs": {"A": NOTHING}})
    assert places(wrapped(schema), True) == ["$defs.A.minLength"]


@pytest.mark.parametrize(
    ("schema", "result"),
    [
        (holding(NOTHING, required=()), {}),
        (holding(NOTHING | {"type": ["string", "null"]}), {"a": None}),
        (holding({"anyOf": [NOTHING, TEXT]}), {"a": ""}),
        (holding({"type": "array", "items": NOTHING}), {"a": []}),
        (holding(TEXT, **{"$defs": {"A": NOTHING}}), {"a": ""}),
    ],
)
def test_a_fault_that_a_result_can_avoid_is_only_advice(schema, result):
    Draft202012Validator(schema).validate(result)
    assert (places(wrapped(schema), True), len(places(wrapped(schema), False))) == ([], 1)


@pytest.mark.parametrize(
    "field",
    [
        CLOSED | {"patternProperties": {"^b": TEXT}, "required": ["b"]},
        {"type": "object", "required": ["b"]},
        {"type": "number", "enum": [1]},
        {"type": "integer", "const": 1.0},
        TEXT | {"minimum": 2, "maximum": 1},
        {"type": "array", "items": {"$ref": "#"}},
    ],
)
def test_sound_schemas_get_no_remark(field):
    assert check.problems(wrapped(holding(field))) == []


VALUES = [None, True, 0, 1, 1.5, "", "x", [], [0], {}, {"a": 0}, {"b": ""}]
BOUNDS = ("minimum", "exclusiveMaximum", "minLength", "maxLength", "minItems", "maxProperties")
RULES = [
    *({"type": kind} for kind in ("object", "array", "string", "integer", ["number", "null"])),
    *({bound: size} for bound in BOUNDS for size in (0, 1)),
    *({"enum": listed} for listed in ([], [1], ["x", None])),
    *({"const": 1.5}, {"const": "x"}, {"required": ["a"]}, {"required": ["b"]}),
    {"additionalProperties": False},
]
rules = st.lists(st.sampled_from(RULES), max_size=5).map(
    lambda parts: {key: value for part in parts for key, value in part.items()}
)


@given(rules, rules, st.integers(0, 2))
def test_nothing_that_can_be_satisfied_is_blocked(outer, inner, place):
    field = outer | [{"properties": {"a": inner}}, {"items": inner}, {"anyOf": [inner]}][place]
    if any(map(Draft202012Validator(field).is_valid, VALUES)):
        assert places(wrapped(holding(field)), True) == [], json.dumps(field)
