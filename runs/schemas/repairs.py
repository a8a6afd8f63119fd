"""One-click repairs. Each changes the schema in place, and as little as it can."""

import re
from typing import Any

from runs.schemas import walk
from runs.schemas.walk import Schema

TYPE_NAMES = {
    alias: name
    for name, aliases in {
        "string": "str text date datetime url",
        "integer": "int long",
        "number": "float double decimal numeric",
        "boolean": "bool",
        "array": "list",
        "object": "dict map",
        "null": "none",
    }.items()
    for alias in (name, *aliases.split())
}
ROOT_KEYWORDS = ("$schema", "$id", "$defs", "definitions")


def corrected(keyword: str, value: Any) -> Any:
    """What an invalid keyword most likely meant, or None if it had better go."""
    if keyword == "type":
        given = value if isinstance(value, list) else [value]
        spelled = ("null" if name is None else str(name).lower().strip(" .") for name in given)
        names = list(dict.fromkeys(TYPE_NAMES.get(name, "string") for name in spelled))
        return names[0] if len(names) == 1 else names or None
    if keyword in ("required", "enum") and isinstance(value, str):
        return [part.strip() for part in value.split(",")]
    if keyword == "required" and isinstance(value, list):
        return list(dict.fromkeys(map(str, value)))
    if keyword == "items" and isinstance(value, str):
        return {"type": corrected("type", value)}
    if keyword == "properties" and isinstance(value, dict):
        return {
            name: inner if isinstance(inner, dict | bool) else {"type": corrected("type", inner)}
            for name, inner in value.items()
        }
    if keyword == "properties" and isinstance(value, list):
        return {name: {"type": "string"} for name in value if isinstance(name, str)} or None
    if keyword == "additionalProperties" and str(value).lower() == "false":
        return False
    return None


def correct(schema: Schema, keyword: str) -> None:
    value = corrected(keyword, schema[keyword])
    if value is None:
        del schema[keyword]
    else:
        schema[keyword] = value


def closed_object() -> Schema:
    return {"type": "object", "properties": {}, "required": [], "additionalProperties": False}


def close(schema: Schema) -> None:
    schema["additionalProperties"] = False


def make_text(schema: Schema) -> None:
    del schema["$ref"]
    schema.setdefault("type", "string")


def allow_null(schema: Schema) -> None:
    if "$ref" in schema:
        schema["anyOf"] = [{"$ref": schema.pop("$ref")}, {"type": "null"}]


def remove(schema: Schema, keyword: str) -> None:
    schema.pop(keyword, None)


def respell(schema: Schema, written: str, meant: str) -> None:
    entries = [(meant if key == written else key, value) for key, value in schema.items()]
    schema.clear()
    schema.update(entries)


def replace_required(schema: Schema, name: str, meant: list[str]) -> None:
    names = (new for old in walk.required(schema) for new in (meant if old == name else [old]))
    schema["required"] = list(dict.fromkeys(names))


def require_all(schema: Schema) -> None:
    """Fields that were optional may be null instead."""
    fields, already = walk.properties(schema), set(walk.required(schema))
    for name, field in fields.items():
        if name not in already:
            fields[name] = _or_null(field)
    schema["required"] = list(fields)


def put_in_object(schema: Schema, name: str = "results") -> None:
    inner = {key: schema.pop(key) for key in list(schema) if key not in ROOT_KEYWORDS}
    schema.update(closed_object(), properties={name: inner}, required=[name])


def rename(inner: Schema) -> None:
    name = re.sub(r"[^A-Za-z0-9_-]+", "_", str(inner.get("name") or ""))
    inner["name"] = name[:64] or "result"


def _or_null(field: Any) -> Any:
    if not isinstance(field, dict) or walk.allows_null(field):
        return field
    if walk.types(field) and "enum" not in field:
        return field | {"type": [*walk.types(field), "null"]}
    return {"anyOf": [field, {"type": "null"}]}
