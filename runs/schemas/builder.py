"""A schema as a list of fields, and back again.

A field carries the schema that it was read from, and only what was edited is written over it. So
whatever the builder has no control for survives.
"""

import copy
import re
from dataclasses import dataclass, field
from typing import Any

from runs.exactjson import Number
from runs.schemas import choices, repairs, walk
from runs.schemas.response_format import SchemaError
from runs.schemas.walk import Schema

TYPES: dict[str, tuple[str, Schema]] = {
    "text": ("Text", {"type": ["string", "null"]}),
    "number": ("Number", {"type": ["number", "null"]}),
    "integer": ("Whole number", {"type": ["integer", "null"]}),
    "boolean": ("Yes or no", {"type": ["boolean", "null"]}),
    "date": ("Date", {"type": ["string", "null"], "format": "date"}),
    "texts": ("List of text", {"type": ["array", "null"], "items": {"type": "string"}}),
}
OTHER = "other"
MAX_FIELDS = 150
_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")
_ANNOTATIONS = ("title", "description")


@dataclass(frozen=True, slots=True)
class Field:
    name: str = ""
    type: str = "text"
    description: str = ""
    choices: str = ""
    original: Any = None
    is_required: bool = True


@dataclass(frozen=True, slots=True)
class Layout:
    fields: list[Field] = field(default_factory=list)
    is_list: bool = False
    list_name: str = "results"
    around: Schema = field(default_factory=dict)
    """Keywords of the list and of the object around it, kept while there is one record."""
    was_record: bool = field(default=False, compare=False)
    """Whether these are the top's own fields. Left with one list, it only looks like a list."""


def read(root: Schema) -> Layout | None:
    """None if the schema is neither one record nor a list of them."""
    record, list_name = _locate(root)
    named, required = walk.properties(record), set(walk.required(record))
    if not walk.is_object(record) or len(named) > MAX_FIELDS:
        return None
    fields = [
        _read_field(root, name, _unshared(root, schema), name in required)
        for name, schema in named.items()
    ]
    if list_name is None:
        return Layout(fields, was_record=True)
    top = walk.resolve(root, root)
    holder = walk.resolve(root, top["properties"][list_name]) if list_name else top
    around = {"list": _extras(holder), "top": _extras(top) if list_name else {}}
    return Layout(
        fields, True, list_name or Layout().list_name, around if any(around.values()) else {}
    )


def _unshared(root: Schema, schema: Any) -> Any:
    """Zod points a repeated field at the first of its kind, which an edit may change or move."""
    reference = schema.get("$ref") if isinstance(schema, dict) else None
    is_shared = isinstance(reference, str) and reference.startswith(("#/properties/", "#/items/"))
    if not (is_shared and isinstance(first := walk.target(root, str(reference)), dict)):
        return schema
    return first | {key: value for key, value in schema.items() if key != "$ref"}


def _extras(schema: Schema) -> Schema:
    frame = (*repairs.ROOT_KEYWORDS, *repairs.closed_object(), "items")
    return {key: value for key, value in schema.items() if key not in frame}


def write(layout: Layout, old: Schema | None) -> Schema | None:
    """`old` with the layout's fields, or None if there are no fields."""
    fields = [
        item
        for item in layout.fields
        if item.name or item.description or item.choices or item.original
    ]
    if not fields:
        return None
    _check_names([item.name for item in fields])
    root = copy.deepcopy(old) or repairs.closed_object()
    written = {item.name: _write_field(root, item) for item in fields}
    record, list_name = (walk.resolve(root, root), None) if layout.was_record else _locate(root)
    shown = walk.properties(record) | written
    required = [item.name for item in fields if item.is_required]
    required += [name for name in walk.required(record) if name not in shown]
    record["properties"] = written
    if set(required) != set(walk.required(record)):
        record["required"] = required
    _reshape(root, record, list_name, layout)
    return root


def _check_names(names: list[str]) -> None:
    if "" in names:
        raise SchemaError("One of the fields has no name.")
    if twice := [name for name in names if names.count(name) > 1]:
        raise SchemaError(f"Two fields are called “{twice[0]}”. Rename one.")


def _locate(root: Schema) -> tuple[Schema, str | None]:
    """The record's schema, and its list's name: None for no list, empty for one at the top."""
    top = walk.resolve(root, root)
    holders = {"": top} if "array" in walk.types(top) else walk.properties(top)
    if len(holders) == 1:
        ((name, holder),) = holders.items()
        item = walk.resolve(root, walk.resolve(root, holder).get("items"))
        if walk.is_object(item) and item is not top:
            return item, name
    return top, None


def _reshape(root: Schema, record: Schema, list_name: str | None, layout: Layout) -> None:
    name = layout.list_name or Layout().list_name
    if layout.is_list and list_name is None:
        repairs.put_in_object(root, name)
        root["properties"][name] = {"type": "array", "items": root["properties"][name]}
        root["properties"][name].update(layout.around.get("list", ()))
        root.update(layout.around.get("top", ()))
    elif layout.is_list and list_name and list_name != name:
        top = walk.resolve(root, root)
        top["properties"] = {name: top["properties"][list_name]}
        if list_name in walk.required(top):
            top["required"] = [name if was == list_name else was for was in top["required"]]
    elif list_name is not None and not layout.is_list:
        whole = {key: root[key] for key in repairs.ROOT_KEYWORDS if key in root} | record
        root.clear()
        root.update(whole)


def _read_field(root: Schema, name: str, schema: Any, is_required: bool) -> Field:
    core = walk.resolve(root, schema)
    item = walk.resolve(root, core.get("items"))
    kind = OTHER
    match walk.types(core):
        case ["string"]:
            kind = "date" if core.get("format") == "date" else "text"
        case ["number" | "integer" | "boolean" as plain]:
            kind = plain
        case ["array"] if walk.types(item) == ["string"]:
            kind = "texts"
    listed = choices.join(_choices_of(item if kind == "texts" else core))
    description = schema.get("description", "") if isinstance(schema, dict) else ""
    return Field(name, kind, _one_line(description), listed, schema, is_required)


def _write_field(root: Schema, edited: Field) -> Any:
    was = _read_field(root, edited.name, edited.original, edited.is_required)
    if edited == was:
        return edited.original
    schema = copy.deepcopy(edited.original) if isinstance(edited.original, dict) else {}
    if edited.type != was.type and edited.type in TYPES:
        notes = {key: schema[key] for key in _ANNOTATIONS if key in schema}
        schema = copy.deepcopy(TYPES[edited.type][1]) | notes
        _set_choices(root, schema, edited)
    elif edited.choices != was.choices:
        schema = _written_out(root, schema)
        _set_choices(root, schema, edited)
    if edited.description != was.description:
        schema["description"] = edited.description
        if not edited.description:
            del schema["description"]
    return schema


def _written_out(root: Schema, schema: Any) -> Schema:
    """A copy with no reference, because other fields may share the definition."""
    core = copy.deepcopy(walk.resolve(root, schema))
    if not isinstance(schema, dict) or core == schema:
        return core
    nullable = {"type": [*walk.types(core), "null"]} if walk.allows_null(schema) else {}
    own = {key: value for key, value in schema.items() if key not in ("$ref", "anyOf")}
    return {key: value for key, value in core.items() if key not in _ANNOTATIONS} | nullable | own


def _set_choices(root: Schema, schema: Schema, edited: Field) -> None:
    if edited.type == "texts":
        schema["items"] = _written_out(root, schema["items"])
        schema = schema["items"]
    listed = choices.split(edited.choices)
    plain = [choice.replace(",", "") for choice in listed]
    allowed: list[Any]
    if edited.type in ("number", "integer") and all(map(_NUMBER.fullmatch, plain)):
        allowed = [Number(choice) for choice in plain]
    elif listed and edited.type not in ("text", "texts"):
        raise SchemaError(f"“{edited.name}” has choices that are not of its type. Make it Text.")
    else:
        as_written = _choices_of(schema)
        allowed = [as_written.get(choice, choice) for choice in listed]
    if allowed:
        schema["enum"] = allowed + ([None] if walk.allows_null(schema) else [])
    else:
        schema.pop("enum", None)


def _choices_of(schema: Schema) -> dict[str, Any]:
    """By the text that the builder shows for each."""
    listed = schema["enum"] if isinstance(schema.get("enum"), list) else []
    return {_one_line(choice): choice for choice in listed if choice is not None}


def _one_line(value: Any) -> str:
    """As a one-line input would hand it back."""
    return " ".join(str(value).split())
