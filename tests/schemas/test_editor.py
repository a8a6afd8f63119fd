"""Edits as the page sends them, where the rows stay put while the JSON is rewritten."""

import copy
import json
import random

import pytest
from django.http import QueryDict

from runs.research.forms.schema_editor import COLUMNS, SchemaEditor

DEAL = {"type": "object", "properties": {"target": {"type": "string"}}, "required": ["target"]}
DEFS = {"Deal": DEAL, "Stage": {"type": "string", "enum": ["open", "closed, paid"]}}
FIELDS = {
    "summary": {"type": "string", "title": "Summary", "description": "Two\nlines"},
    "deals": {"type": "array", "items": {"$ref": "#/$defs/Deal"}},
    "people": {"type": "array", "items": DEAL, "maxItems": 3},
    "stage": {"$ref": "#/$defs/Stage"},
    "price": {"anyOf": [{"type": "number"}, {"type": "null"}], "default": None},
    "tags": {"type": "array", "items": {"type": "string", "minLength": 2, "enum": ["ab ", "c\nd"]}},
}


def record(*names):
    fields = {name: copy.deepcopy(FIELDS[name]) for name in names}
    return {"type": "object", "properties": fields, "required": list(names)}


class Page:
    def __init__(self, schema):
        self.show(SchemaEditor.showing(json.dumps(schema)))

    def show(self, editor):
        self.editor = editor
        if editor.new_rows:
            self.shape = "list" if editor.layout.is_list else "one"
            self.frame = {"list_name": editor.layout.list_name, "around": editor.around}
            self.rows = [
                {column: getattr(row, column, kept) for column in COLUMNS}
                for row, kept in editor.rows
            ]

    def send(self, action=""):
        data = QueryDict(mutable=True)
        data.update(self.frame | {"shape": self.shape, "action": action})
        data.update({"output_schema": self.editor.text, "stamp": self.editor.stamp})
        for column in COLUMNS:
            data.setlist(f"field_{column}", [row[column].replace("\n", "") for row in self.rows])
        self.show(SchemaEditor.edited(data))
        assert not self.editor.error
        return json.loads(self.editor.text)


def test_a_record_left_with_one_list_is_still_that_record():
    page = Page({"$defs": DEFS} | record("summary", "deals"))
    page.send("remove:0")
    page.rows[0]["description"] = "Recent"
    expected = {"$defs": DEFS} | record("deals")
    expected["properties"]["deals"]["description"] = "Recent"
    assert page.send() == expected


def test_an_edit_keeps_the_rules_that_have_no_row():
    schema = record("tags", "price") | {"required": ["tags", "unlisted"]}
    page = Page(schema)
    page.rows[0]["choices"] += ", ef"
    schema["properties"]["tags"]["items"]["enum"].append("ef")
    assert page.send() == schema


def test_a_field_that_points_at_another_outlives_it():
    schema = record("price", "summary")
    schema["properties"]["summary"] = {"$ref": "#/properties/price"}
    assert Page(schema).send("remove:0")["properties"] == {"summary": FIELDS["price"]}


def test_repair_all_goes_on_to_what_a_repair_brings_to_light():
    page = Page({"type": "object", "propertes": {"a": {"type": "str"}}})
    assert page.send("repair") == {"type": "object", "properties": {"a": {"type": "string"}}}


@pytest.mark.parametrize("seed", range(4))
def test_edits_change_only_what_was_edited(seed):
    dice = random.Random(seed)
    for _ in range(6):
        expected = record(*dice.sample(list(FIELDS), dice.randint(2, 3)))
        page = Page({"$defs": DEFS} | expected)
        for step in range(8):
            entries = list(expected["properties"].items())
            at, action = dice.randrange(len(entries)), ""
            match dice.choice(["remove", "remove", "describe", "rename", "reshape"]):
                case "remove" if len(entries) > 1:
                    action = f"remove:{at}"
                    del entries[at]
                case "describe":
                    page.rows[at]["description"] = entries[at][1]["description"] = f"Note {step}"
                case "rename":
                    page.rows[at]["name"] = f"field{step}"
                    entries[at] = (f"field{step}", entries[at][1])
                case "reshape":
                    page.shape = "one" if page.shape == "list" else "list"
            expected |= {"properties": dict(entries), "required": list(dict(entries))}
            schema = page.send(action)
            assert schema.pop("$defs") == DEFS
            if page.shape == "list":
                schema = schema["properties"]["results"]["items"]
            assert schema == expected
