import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from runs import exactjson
from runs.schemas import builder, check, conformance
from runs.schemas.sample import sample

PYDANTIC = {
    "$defs": {
        "Deal": {
            "properties": {
                "target": {"title": "Target", "type": "string", "minLength": 2},
                "price": {"anyOf": [{"type": "number"}, {"type": "null"}], "default": None},
                "stage": {"$ref": "#/$defs/Stage"},
                "parent": {"$ref": "#/$defs/Deal"},
            },
            "required": ["target"],
            "type": "object",
        },
        "Stage": {"enum": ["open", "closed, paid"], "type": "string"},
    },
    "properties": {"deals": {"items": {"$ref": "#/$defs/Deal"}, "type": "array"}},
    "required": ["deals"],
    "type": "object",
}


def wrapped(schema, **inner):
    wrapper = {"type": "json_schema", "json_schema": {"name": "n", "schema": schema, **inner}}
    return exactjson.loads(json.dumps(wrapper))


def repair_all(wrapper):
    for _ in range(5):
        for problem in check.problems(wrapper):
            problem.repair and problem.repair()
    return json.loads(exactjson.dumps(wrapper))["json_schema"]["schema"]


def places(wrapper, blocks):
    return [p.where for p in check.problems(wrapper) if p.blocks == blocks]


def test_open_objects_block_a_strict_schema_at_any_depth():
    assert check.problems(wrapped(PYDANTIC)) == []
    wrapper = wrapped(PYDANTIC, strict=True)
    assert places(wrapper, True) == ["the top level", "$defs.Deal"]
    assert places(wrapper, False) == ["$defs.Deal"]
    deal = repair_all(wrapper)["$defs"]["Deal"]
    assert check.problems(wrapper) == []
    assert deal["properties"]["stage"] == {"anyOf": [{"$ref": "#/$defs/Stage"}, {"type": "null"}]}


def test_fields_and_examples_are_not_taken_for_keywords():
    fields = {"type": {"type": "string"}, "properties": {"const": {"type": "object"}}}
    schema = {"properties": fields, "required": list(fields), "additionalProperties": False}
    assert check.problems(wrapped(schema, strict=True)) == []


@pytest.mark.parametrize(
    ("field", "where", "repaired"),
    [
        ({"type": "Int"}, "properties.a.type", {"type": "integer"}),
        ({"type": ["str", None]}, "properties.a.type", {"type": ["string", "null"]}),
        ({"type": "string", "required": True}, "properties.a.required", {"type": "string"}),
        ({"enum": "x, y"}, "properties.a.enum", {"enum": ["x", "y"]}),
        ({"$ref": "#/$defs/Gone"}, "properties.a.$ref", {"type": "string"}),
        ("number", "properties", {"type": "number"}),
    ],
)
def test_an_invalid_schema_is_blocked_at_its_path_and_repaired(field, where, repaired):
    wrapper = wrapped({"type": "object", "properties": {"a": field}})
    assert places(wrapper, True) == [where]
    assert repair_all(wrapper)["properties"]["a"] == repaired


def test_a_schema_is_judged_by_its_own_draft():
    schema = {"type": "object", "properties": {"a": {"items": [{}]}}}
    assert places(wrapped(schema), True) == ["properties.a.items"]
    assert (
        places(wrapped(schema | {"$schema": "http://json-schema.org/draft-07/schema#"}), True) == []
    )


def test_unconfirmed_rules_only_advise():
    wrapper = wrapped(
        {"type": "integer", "not": {}, "enum": [*range(1001)]}, strict=True, name="a b"
    )
    assert places(wrapper, True) == []
    assert places(wrapper, False) == ["name", "not", "the top level", "the top level"]


def test_a_remote_reference_is_never_fetched(seltz):
    wrapper = wrapped({"properties": {"a": {"$ref": f"{seltz.url}/schema.json"}}})
    assert places(wrapper, False) == ["properties.a.$ref"]
    assert conformance.violations(exactjson.dumps(wrapper), '{"a": 1}') == []
    assert seltz.calls == []


def test_breaches_leave_nulls_aside():
    data = '{"deals": [{"target": null, "price": "high", "parent": {"target": null}}, {}]}'
    found = conformance.violations(exactjson.dumps(wrapped(PYDANTIC)), data)
    assert [path for path, _ in found] == ["deals.0.price", "deals.1"]


def test_a_schema_cannot_ask_for_endless_work():
    doubling = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(60)}
    for schema in (
        {"$defs": doubling | {"d60": {}}, "$ref": "#/$defs/d0"},
        {"pattern": "^(a|aa)+$"},
        {"$ref": "#"},
    ):
        found = conformance.violations(exactjson.dumps(wrapped(schema)), f'"{"a" * 90}!"')
        assert len(found) <= 1


KEYWORDS = st.sampled_from(
    [
        *("type", "properties", "items", "required", "enum", "$ref", "$defs"),
        *("anyOf", "not", "additionalProperties", "$schema", "a"),
    ]
)
LEAVES = st.sampled_from([None, True, 1, "object", "array", "string", "int", "#", "#/$defs/a", "a"])
schemas = st.dictionaries(
    KEYWORDS,
    st.recursive(
        LEAVES, lambda s: st.lists(s, max_size=2) | st.dictionaries(KEYWORDS, s, max_size=3)
    ),
)


@given(schemas)
def test_blocking_agrees_with_the_metaschema_and_repairs_end_valid(schema):
    wrapper = wrapped(schema)
    if not Draft202012Validator(Draft202012Validator.META_SCHEMA).is_valid(schema):
        assert places(wrapper, True)
    sample(schema), builder.read(schema)
    Draft202012Validator.check_schema(repair_all(wrapped(schema, strict=True)))
