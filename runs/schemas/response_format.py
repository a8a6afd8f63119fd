"""Turn what people paste into the `response_format` object that Seltz takes."""

import json
import re
from typing import Any

from runs import exactjson

MAX_CHARACTERS = 200_000
MAX_DEPTH = 64
DEFAULT_NAME = "result"

_FENCE = re.compile(r"```[\w-]*")
_KEYWORDS = {"type", "properties", "items", "$ref", "anyOf", "oneOf", "allOf", "enum", "$schema"}


class SchemaError(ValueError):
    pass


def parse(text: str) -> dict[str, Any] | None:
    """The JSON object in `text`, in whichever form it has. None if there is no text."""
    if len(text) > MAX_CHARACTERS:
        raise SchemaError(f"The schema is longer than {MAX_CHARACTERS:,} characters.")
    text = text.removeprefix("\ufeff")
    if not text.strip():
        return None
    if not text.lstrip().startswith("{") and (fence := _FENCE.search(text)):
        # Blank lines stand in for what came before, so that line numbers stay true.
        text = "\n" * text.count("\n", 0, fence.end()) + text[fence.end() :].rsplit("```", 1)[0]
    if exactjson.quote_deep(text, MAX_DEPTH) != text:
        raise SchemaError(f"The schema is nested more than {MAX_DEPTH} brackets deep.")
    try:
        json.loads(text, object_pairs_hook=_refuse_repeats, parse_constant=_refuse, parse_int=str)
    except json.JSONDecodeError as error:
        raise SchemaError(_explain(error)) from None
    document = exactjson.loads(text)
    if not isinstance(document, dict):
        raise SchemaError('A schema is a JSON object, such as {"type": "object", …}.')
    return document


def wrap(document: dict[str, Any]) -> dict[str, Any]:
    """The whole `response_format`. It shares its parts with `document`, unchanged."""
    for key in ("output_schema", "response_format"):
        if list(document) == [key] and isinstance(document[key], dict):
            document = document[key]
    kind = document.get("type")
    if kind in ("text", "json_object"):
        return document
    if kind == "json_schema" and "json_schema" not in document and "schema" in document:
        inner = {key: value for key, value in document.items() if key != "type"}
        return {"type": "json_schema", "json_schema": inner}
    if kind == "json_schema" or "json_schema" in document:
        given = document.get("json_schema")
        if not (isinstance(given, dict) and isinstance(given.get("schema"), dict)):
            raise SchemaError('The wrapper needs "json_schema": {"name": …, "schema": {…}}.')
        return document if kind == "json_schema" else document | {"type": "json_schema"}
    if isinstance(document.get("schema"), dict) and not document.keys() & _KEYWORDS:
        inner = document if "name" in document else {"name": DEFAULT_NAME} | document
        return {"type": "json_schema", "json_schema": inner}
    if not document.keys() & _KEYWORDS:
        raise SchemaError(
            'This has no "type" or "properties", so it looks like sample data, not a schema. '
            "List the fields that you want instead."
        )
    return {"type": "json_schema", "json_schema": {"name": DEFAULT_NAME, "schema": document}}


def is_bare(text: str) -> bool:
    document = parse(text)
    return document is not None and inner_schema(wrap(document)) is document


def inner_schema(wrapper: dict[str, Any]) -> dict[str, Any] | None:
    return wrapper["json_schema"]["schema"] if wrapper["type"] == "json_schema" else None


def _refuse_repeats(pairs: list[tuple[str, Any]]) -> None:
    seen = set()
    for key, _ in pairs:
        if key in seen:
            raise SchemaError(f'The key "{key}" appears twice in one object. Remove one.')
        seen.add(key)


def _refuse(constant: str) -> None:
    raise SchemaError(f"{constant} is not allowed in JSON.")


def _explain(error: json.JSONDecodeError) -> str:
    rest, before = error.doc[error.pos :], error.doc[: error.pos].rstrip()
    cause = error.msg.removesuffix(" at").removesuffix(" starting")
    if rest.startswith(("'", "“", "”", "‘")):
        cause = 'JSON needs straight double quotes (")'
    elif rest.startswith(("True", "False", "None")):
        cause = "JSON spells these true, false and null"
    elif rest.startswith(("//", "/*", "#")):
        cause = "JSON has no comments"
    elif before.endswith(",") and rest.startswith(("}", "]")):
        cause = "Remove the comma before this bracket"
    elif not rest.strip():
        cause = "The text ends before every bracket is closed"
    return f"Line {error.lineno}, column {error.colno}: {cause}."
