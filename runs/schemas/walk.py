"""Finding one's way around a JSON Schema."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

Schema = dict[str, Any]
Path = tuple[str | int, ...]

_HOLDS_NAMED = ("properties", "$defs", "definitions", "patternProperties", "dependentSchemas")
_HOLDS_SOME = (
    *("items", "prefixItems", "additionalItems", "contains", "unevaluatedItems"),
    *("additionalProperties", "propertyNames", "unevaluatedProperties"),
    *("anyOf", "oneOf", "allOf", "not", "if", "then", "else"),
)


def subschemas(schema: Any, path: Path = ()) -> Iterator[tuple[Path, Schema]]:
    """Every schema inside, by keyword: a field called "type" or an example is not one."""
    if not isinstance(schema, dict):
        return
    yield path, schema
    for keyword, held in schema.items():
        if keyword in _HOLDS_NAMED and isinstance(held, dict):
            for name, inner in held.items():
                yield from subschemas(inner, (*path, keyword, name))
        elif keyword in _HOLDS_SOME and isinstance(held, list):
            for index, inner in enumerate(held):
                yield from subschemas(inner, (*path, keyword, index))
        elif keyword in _HOLDS_SOME:
            yield from subschemas(held, (*path, keyword))


def without_subschemas(keyword: str, held: Any) -> Any:
    """A keyword's value with the schemas inside it emptied, to judge it apart from them."""

    def emptied(inner: Any) -> Any:
        return {} if isinstance(inner, dict) else inner

    if keyword in _HOLDS_NAMED and isinstance(held, dict):
        return {name: inner for name, inner in held.items() if not isinstance(inner, dict)}
    if keyword in _HOLDS_SOME:
        return [emptied(inner) for inner in held] if isinstance(held, list) else emptied(held)
    return "" if keyword in ("title", "description") and isinstance(held, str) else held


def target(root: Schema, reference: str) -> Any:
    """What a local `$ref` points at, or None. Nothing is ever fetched."""
    if not reference.startswith("#"):
        return None
    anchor, *steps = unquote(reference[1:]).split("/")
    if anchor:
        return next((s for _, s in subschemas(root) if s.get("$anchor") == anchor), None)
    node: Any = root
    for step in steps:
        if isinstance(node, list):
            node = {str(index): item for index, item in enumerate(node)}
        key = step.replace("~1", "/").replace("~0", "~")
        node = node.get(key) if isinstance(node, dict) else None
    return node


def resolve(root: Schema, schema: Any) -> Schema:
    """The schema behind any `$ref` and "or null"."""
    for _ in range(10):  # References may go in a circle.
        if not isinstance(schema, dict):
            break
        choices = schema.get("anyOf")
        real = [c for c in choices if c != {"type": "null"}] if isinstance(choices, list) else []
        if isinstance(schema.get("$ref"), str):
            schema = target(root, schema["$ref"])
        elif len(real) == 1:
            schema = real[0]
        else:
            return schema
    return {}


def types(schema: Schema) -> list[str]:
    """Its types, leaving out null."""
    declared = schema.get("type")
    listed = declared if isinstance(declared, list) else [declared]
    return [name for name in listed if isinstance(name, str) and name != "null"]


def allows_null(schema: Schema) -> bool:
    declared, choices = schema.get("type"), schema.get("anyOf")
    return (isinstance(declared, list) and "null" in declared) or (
        isinstance(choices, list) and {"type": "null"} in choices
    )


def properties(schema: Schema) -> dict[str, Any]:
    found = schema.get("properties")
    return found if isinstance(found, dict) else {}


def required(schema: Schema) -> list[str]:
    found = schema.get("required")
    return [name for name in found if isinstance(name, str)] if isinstance(found, list) else []


def is_object(schema: Schema) -> bool:
    return "object" in types(schema) or ("properties" in schema and "type" not in schema)


def at(root: Schema, keys: tuple[str | int, ...]) -> Schema:
    """The schema of the part of a result that has these keys."""
    schema = resolve(root, root)
    for key in keys:
        schema = resolve(
            root, schema.get("items") if isinstance(key, int) else properties(schema).get(key)
        )
    return schema
