"""What is wrong with a schema, found before Seltz charges for finding it."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from jsonschema import Draft202012Validator
from jsonschema.validators import validator_for

from runs import exactjson
from runs.schemas import contradictions, repairs, response_format, walk
from runs.schemas.walk import Path, Schema

UNSUPPORTED = ("allOf", "not", "if", "then", "else", "dependentRequired", "dependentSchemas")
LIMITS = {"levels": 10, "fields": 5000, "choices": 1000}


@dataclass(frozen=True, slots=True)
class Problem:
    path: Path
    message: str
    blocks: bool = False
    """True if Seltz is known to fail it. The rest is advice on rules that it may share."""
    repair_label: str = ""
    repair: Callable[[], None] | None = None

    @property
    def where(self) -> str:
        return ".".join(map(str, self.path)) or "the top level"

    @property
    def key(self) -> str:
        return f"{self.where}: {self.message}"


def problems(wrapper: Schema) -> list[Problem]:
    """Blocking problems first. A repair changes `wrapper` in place."""
    found = list(_in_wrapper(wrapper))
    if (root := response_format.inner_schema(wrapper)) is not None:
        is_strict = wrapper["json_schema"].get("strict") is True
        found += list(_invalid(root)) or _contradictions(root)
        for path, schema in walk.subschemas(root):
            found += _references(root, path, schema)
            found += _pattern(path, schema)
            found += _strictness(path, schema) if is_strict else ()
        found += _overall(root, is_strict)
    return sorted(found, key=lambda problem: not problem.blocks)


def validated(text: str) -> str:
    """The `response_format` to send for what was written, or SchemaError if it is sure to fail."""
    if (document := response_format.parse(text)) is None:
        return ""
    wrapper = response_format.wrap(document)
    if blockers := [problem.key for problem in problems(wrapper) if problem.blocks]:
        raise response_format.SchemaError(f"At {blockers[0]}")
    return exactjson.dumps(wrapper)


def validator_class(schema: Any) -> Any:
    draft = schema.get("$schema")
    known = {"$schema": draft} if isinstance(draft, str) and "draft-03" not in draft else {}
    try:
        return validator_for(known, default=Draft202012Validator)
    except ValueError:  # Not even a URL.
        return Draft202012Validator


def _in_wrapper(wrapper: Schema) -> Iterator[Problem]:
    if wrapper["type"] != "json_schema":
        return
    inner = wrapper["json_schema"]
    name, strict = inner.get("name"), inner.get("strict")
    if not (isinstance(name, str) and re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name)):
        message = "Seltz may want a name of 1 to 64 letters, digits, dashes and underscores."
        yield Problem(("name",), message, False, "Fix the name", partial(repairs.rename, inner))
    if not isinstance(strict, bool | None):
        meant = str(strict).lower() in ("true", "1", "yes")
        message = "This must be true or false, without quotes."
        repair = partial(inner.__setitem__, "strict", meant)
        yield Problem(("strict",), message, True, f"Make it {json.dumps(meant)}", repair)


def _invalid(root: Schema) -> Iterator[Problem]:
    kind = validator_class(root)
    checker = kind(kind.META_SCHEMA)
    messages: dict[str, str] = {}
    # A keyword at a time, so that each fault has an exact place and repeats are checked once.
    for path, schema in walk.subschemas(root):
        for keyword, value in schema.items():
            alone = exactjson.dumps({keyword: walk.without_subschemas(keyword, value)})
            if alone not in messages:
                error = next(checker.iter_errors(exactjson.plain(alone)), None)
                needs_partner = error is not None and error.validator == "dependencies"
                messages[alone] = "" if error is None or needs_partner else error.message
            if messages[alone]:
                yield _invalid_keyword(path, schema, keyword, messages[alone])


def _invalid_keyword(path: Path, schema: Schema, keyword: str, detail: str) -> Problem:
    meant = repairs.corrected(keyword, schema[keyword])
    repair_label = "Remove it" if meant is None else f"Change it to {_short(meant)}"
    if keyword == "type":
        detail = f"the types are {', '.join(dict.fromkeys(repairs.TYPE_NAMES.values()))}"
    elif keyword == "required":
        detail = "it is a list of distinct field names, beside “properties”"
    message = f"{_short(schema[keyword])} is not valid here: {detail[:120]}."
    return Problem(
        (*path, keyword), message, True, repair_label, partial(repairs.correct, schema, keyword)
    )


def _contradictions(root: Schema) -> Iterator[Problem]:
    """One that a result can avoid, as in an optional field, is only advice."""
    for path, fault, is_unavoidable in contradictions.find(root):
        where = (*path, fault.keyword)
        yield Problem(where, fault.message, is_unavoidable, fault.repair_label, fault.repair)


def _references(root: Schema, path: Path, schema: Schema) -> Iterator[Problem]:
    reference = schema.get("$ref")
    if not isinstance(reference, str) or isinstance(walk.target(root, reference), dict | bool):
        return
    is_local = reference.startswith("#")
    message = (
        f"{_short(reference)} points at nothing in this schema."
        if is_local
        else "seltzdash never fetches a remote schema, and Seltz may not either. Paste it in."
    )
    repair = partial(repairs.make_text, schema)
    yield Problem((*path, "$ref"), message, is_local, "Make it text", repair)


def _pattern(path: Path, schema: Schema) -> Iterator[Problem]:
    # Only the syntax: compiling a pattern such as (a{9999}){9999} can take all memory.
    pattern = schema.get("pattern")
    bare = (
        re.sub(r"\\.|\[(?:\\.|[^\]\\]){0,200}\]", "", pattern) if isinstance(pattern, str) else ""
    )
    if bare.count("(") != bare.count(")") or "[" in bare:
        message = "This regular expression has a bracket that is not closed."
        yield Problem(
            (*path, "pattern"), message, False, "Remove it", partial(schema.__delitem__, "pattern")
        )


def _strictness(path: Path, schema: Schema) -> Iterator[Problem]:
    if walk.is_object(schema) and schema.get("additionalProperties") is not False:
        message = 'In a strict schema every object needs "additionalProperties": false.'
        yield Problem(path, message, True, "Add it", partial(repairs.close, schema))
    required = set(walk.required(schema))
    if optional := [name for name in walk.properties(schema) if name not in required]:
        message = f"A strict schema may need every field in “required”: {_short(optional)}."
        repair = partial(repairs.require_all, schema)
        yield Problem(path, message, False, "Require them, allowing null", repair)
    for keyword in UNSUPPORTED:
        if keyword in schema:
            yield Problem((*path, keyword), "Seltz may not support this in a strict schema.")


def _overall(root: Schema, is_strict: bool) -> Iterator[Problem]:
    if not walk.is_object(walk.resolve(root, root)):
        message = "Seltz may accept only an object here."
        yield Problem((), message, False, "Wrap it in one", partial(repairs.put_in_object, root))
    everything = list(walk.subschemas(root)) if is_strict else []
    sizes = {
        "levels": max((path.count("properties") for path, _ in everything), default=0),
        "fields": sum(len(walk.properties(schema)) for _, schema in everything),
        "choices": sum(len(s["enum"]) for _, s in everything if isinstance(s.get("enum"), list)),
    }
    for what, size in sizes.items():
        if size > LIMITS[what]:
            yield Problem((), f"It has {size:,} {what}, and Seltz may allow only {LIMITS[what]:,}.")


def _short(value: Any) -> str:
    text = exactjson.dumps(value)
    return text if len(text) <= 60 else f"{text[:59]}…"
