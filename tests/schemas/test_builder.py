import json
from dataclasses import replace

import pytest

from runs import exactjson
from runs.schemas import builder, check
from runs.schemas.builder import Field, Layout
from runs.schemas.response_format import SchemaError
from tests.schemas.test_check import PYDANTIC, wrapped


@pytest.mark.parametrize("is_list", [False, True])
def test_built_schemas_pass_every_strict_rule_and_read_back(is_list):
    fields = [Field(kind, kind, "About it") for kind in builder.TYPES]
    fields += [
        Field("stage", choices="open, closed"),
        Field("tags", "texts", choices='"a, b", c;d'),
    ]
    schema = builder.write(Layout(fields, is_list), None)
    assert check.problems(wrapped(schema, strict=True)) == []
    layout = builder.read(schema)
    assert replace(layout, fields=[replace(f, original=None) for f in layout.fields]) == Layout(
        fields, is_list
    )


def test_reading_and_writing_changes_nothing():
    layout = builder.read(PYDANTIC)
    assert [f.type for f in layout.fields] == ["text", "number", "text", "other"]
    assert json.dumps(builder.write(layout, PYDANTIC)) == json.dumps(PYDANTIC)


def test_an_edit_keeps_what_the_builder_cannot_show():
    layout = builder.read(PYDANTIC)
    layout.fields[0] = replace(layout.fields[0], name="bought", description="Who")
    schema = builder.write(replace(layout, is_list=False), PYDANTIC)
    old = PYDANTIC["$defs"]["Deal"]["properties"]
    assert schema["properties"]["bought"] == old["target"] | {"description": "Who"}
    assert (schema["properties"]["parent"], schema["required"]) == (old["parent"], ["bought"])
    assert check.problems(wrapped(schema)) == []


def test_choices_keep_null_and_numbers():
    layout = builder.read(PYDANTIC)
    layout.fields[1] = replace(layout.fields[1], choices="1, 2.50")
    price = builder.write(layout, PYDANTIC)["$defs"]["Deal"]["properties"]["price"]
    assert exactjson.dumps(price) == (
        '{"type": ["number", "null"], "default": null, "enum": [1, 2.50, null]}'
    )


def test_a_lists_own_keywords_survive_a_turn_as_one_record():
    schema = builder.write(Layout([Field("a")], is_list=True), None) | {"description": "EU only"}
    schema["properties"]["results"]["maxItems"] = 5
    layout = builder.read(schema)
    assert builder.write(layout, builder.write(replace(layout, is_list=False), schema)) == schema


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ([Field("a"), Field("a")], "Two fields"),
        ([Field(description="x")], "no name"),
        ([Field(original={"type": "string"})], "no name"),
        ([Field("a", "number", choices="1, b")], "has choices"),
    ],
)
def test_mistakes_are_named(fields, message):
    with pytest.raises(SchemaError, match=message):
        builder.write(Layout(fields), None)
