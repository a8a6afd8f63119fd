"""Where a valid schema asks for the impossible, and whether any result can get round that."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial
from typing import Any

from runs.exactjson import Number
from runs.schemas import repairs, walk
from runs.schemas.walk import Path, Schema

TYPES = frozenset(repairs.TYPE_NAMES.values())
OBJECT = frozenset({"object"})
SIZES = {"Length": "string", "Items": "array", "Properties": "object"}
# References can ask for endless work. Past these, a schema gets the benefit of the doubt.
MAX_STEPS = 20_000
MAX_DEPTH = 60
MAX_SUGGESTED = 200


@dataclass(frozen=True, slots=True, eq=False)
class Fault:
    keyword: str
    rules_out: frozenset[str]
    """The types that no value can have because of it."""
    message: str
    repair_label: str
    repair: Callable[[], None]


def find(root: Schema) -> Iterator[tuple[Path, Fault, bool]]:
    """Each fault, with whether it is a reason why nothing satisfies the whole schema."""
    search = _Search(root)
    unavoidable = search.reasons(root, ())
    for path, schema in walk.subschemas(root):
        for fault in search.faults[id(schema)]:
            yield path, fault, fault in unavoidable
        if (loop := search.loops.get(id(schema))) in unavoidable:
            yield path, loop, True


class _Search:
    def __init__(self, root: Schema) -> None:
        self.root, self.steps = root, 0
        self.faults = {id(schema): list(_faults(schema)) for _, schema in walk.subschemas(root)}
        self.loops: dict[int, Fault] = {}

    def reasons(self, schema: Any, inside: tuple[int, ...]) -> set[Fault]:
        """Why no value satisfies it. Empty if one may."""
        self.steps += 1
        if id(schema) not in self.faults or self.steps > MAX_STEPS or len(inside) > MAX_DEPTH:
            return set()
        inside = (*inside, id(schema))
        if "$ref" in schema:  # Older drafts ignore what stands beside it.
            target = walk.target(self.root, str(schema["$ref"]))
            if id(target) in inside:
                return {self.loops.setdefault(id(schema), _endless(schema))}
            return self.reasons(target, inside)
        types = _types(schema)
        if schema is self.root and walk.is_object(schema) and "type" not in schema:
            types = OBJECT
        found = _unless_one_works(self._as_type(kind, schema, inside) for kind in sorted(types))
        for keyword in ("anyOf", "oneOf"):
            found |= _unless_one_works(self.reasons(s, inside) for s in schema.get(keyword, ()))
        return found.union(*(self.reasons(part, inside) for part in schema.get("allOf", ())))

    def _as_type(self, kind: str, schema: Schema, inside: tuple[int, ...]) -> set[Fault]:
        needed = []
        if kind == "object":
            needed = [walk.properties(schema).get(name) for name in walk.required(schema)]
        elif kind == "array" and _number(schema, "minItems") > 0 and "prefixItems" not in schema:
            needed = [schema.get("items")]
        own = {fault for fault in self.faults[id(schema)] if kind in fault.rules_out}
        return own.union(*(self.reasons(part, inside) for part in needed))


def _unless_one_works(options: Iterator[set[Fault]]) -> set[Fault]:
    found: set[Fault] = set()
    for reasons in options:
        if not reasons:
            return set()
        found |= reasons
    return found


def _faults(schema: Schema) -> Iterator[Fault]:
    declared = _declared(schema)
    found = (*_in_fields(schema), *_in_choices(schema), *_in_range(schema), *_in_sizes(schema))
    return (fault for fault in found if fault.rules_out & declared)


def _in_fields(schema: Schema) -> Iterator[Fault]:
    fields, required = walk.properties(schema), walk.required(schema)
    if written := _misspelt_properties(schema):
        message = f"“{written}” is not a keyword, so this object has no fields."
        repair = partial(repairs.respell, schema, written, "properties")
        yield Fault(written, OBJECT, message, "Change it to “properties”", repair)
        return
    is_closed = schema.get("additionalProperties") is False and not schema.get("patternProperties")
    optional = sorted(fields.keys() - required) if len(required) <= MAX_SUGGESTED else []
    for name in required:
        if fields.get(name, not is_closed) is False:
            meant = [] if name in fields else get_close_matches(name, optional[:MAX_SUGGESTED], 1)
            message = f"“{name}” is required, but is not one of the fields that are allowed."
            label = f"Change it to “{meant[0]}”" if meant else "Stop requiring it"
            repair = partial(repairs.replace_required, schema, name, meant)
            yield Fault("required", OBJECT, message, label, repair)
    if len(required) > _number(schema, "maxProperties"):
        yield _removable(schema, "maxProperties", OBJECT, "More fields than this are required.")
    if is_closed and len(fields) < _number(schema, "minProperties"):
        yield _removable(schema, "minProperties", OBJECT, "There are fewer fields than this.")


def _misspelt_properties(schema: Schema) -> str | None:
    for key, held in () if "properties" in schema else schema.items():
        is_fields = isinstance(held, dict) and all(isinstance(f, dict) for f in held.values())
        is_near = key in ("fields", "props") or get_close_matches(
            key.lower(), ["properties"], 1, 0.75
        )
        if held and is_fields and is_near and not key.startswith("x-"):
            return key
    return None


def _in_choices(schema: Schema) -> Iterator[Fault]:
    if schema.get("enum") == []:
        yield _removable(schema, "enum", TYPES, "The list of choices is empty, so nothing fits.")
        return
    const, listed = schema.get("const"), schema.get("enum", [])
    if isinstance(const, str) and listed and const not in listed:
        yield _removable(schema, "const", TYPES, "This is not among the choices in “enum”.")
    elif (allowed := _choices(schema)) and not _declared(schema) & _types_of(allowed):
        kinds = list(dict.fromkeys(map(_type_of, allowed)))
        message = "No value that it allows is of this type."
        repair = partial(schema.__setitem__, "type", kinds if kinds[1:] else kinds[0])
        yield Fault("type", TYPES, message, f"Change it to {' or '.join(kinds)}", repair)


def _in_range(schema: Schema) -> Iterator[Fault]:
    numbers = frozenset({"number", "integer"})
    for low in ("minimum", "exclusiveMinimum"):
        for high in ("maximum", "exclusiveMaximum"):
            least, most = _number(schema, low), _number(schema, high)
            if not math.isfinite(least - most):
                continue
            first = math.ceil(least) if low == "minimum" else math.floor(least) + 1
            last = math.floor(most) if high == "maximum" else math.ceil(most) - 1
            if least > most:
                yield _reversed(schema, low, high, numbers)
            elif least == most and (low, high) != ("minimum", "maximum"):
                yield _removable(schema, high, numbers, f"No number lies between “{low}” and this.")
            elif first > last and "number" not in _declared(schema):
                message = f"No whole number lies between “{low}” and this."
                yield _removable(schema, high, numbers, message)


def _in_sizes(schema: Schema) -> Iterator[Fault]:
    for size, kind in SIZES.items():
        if _number(schema, f"min{size}") > _number(schema, f"max{size}"):
            yield _reversed(schema, f"min{size}", f"max{size}", frozenset({kind}))


def _removable(schema: Schema, keyword: str, types: frozenset[str], message: str) -> Fault:
    return Fault(keyword, types, message, "Remove it", partial(repairs.remove, schema, keyword))


def _reversed(schema: Schema, low: str, high: str, types: frozenset[str]) -> Fault:
    message = f"{schema[low]} is more than “{high}”, which is {schema[high]}."
    repair = partial(schema.update, {low: schema[high], high: schema[low]})
    return Fault(low, types, message, "Swap them", repair)


def _endless(schema: Schema) -> Fault:
    message = "Each of these must hold another, without end."
    return Fault("$ref", TYPES, message, "Allow null", partial(repairs.allow_null, schema))


def _number(schema: Schema, keyword: str) -> float:
    """NaN if there is none, so that every comparison with it is false."""
    value = schema.get(keyword)
    return float(value.text) if isinstance(value, Number) else math.nan


def _choices(schema: Schema) -> list[Any]:
    return [schema["const"]] if "const" in schema else list(schema.get("enum", ()))


def _declared(schema: Schema) -> frozenset[str]:
    declared = schema.get("type", list(TYPES))
    return frozenset(declared if isinstance(declared, list) else [declared])


def _types(schema: Schema) -> frozenset[str]:
    """What a value may be, by its type and its choices. If they clash, a fault says so."""
    return _declared(schema) & _types_of(_choices(schema)) or _declared(schema)


def _types_of(choices: list[Any]) -> frozenset[str]:
    found = frozenset(map(_type_of, choices))
    return found | {"number"} if "integer" in found else found


def _type_of(value: Any) -> str:
    if isinstance(value, Number):
        return "number" if float(value.text) % 1 > 0 else "integer"
    names = {str: "string", bool: "boolean", list: "array", dict: "object"}
    return names.get(type(value), "null")
