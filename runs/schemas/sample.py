"""A made-up result in a schema's shape, to preview."""

from itertools import count
from typing import Any

from runs.schemas import walk
from runs.schemas.walk import Schema

PLACEHOLDERS = {"string": "Text", "number": "12.5", "integer": "123", "boolean": "Yes or no"}
MAX_NODES = 400
MAX_DEPTH = 6


def sample(root: Schema) -> Any:
    made = count()

    def of(given: Any, depth: int) -> Any:
        schema = walk.resolve(root, given)
        if next(made) > MAX_NODES or depth > MAX_DEPTH:
            return "…"
        if fields := list(walk.properties(schema).items())[:MAX_NODES]:
            return {name: of(inner, depth + 1) for name, inner in fields}
        if "array" in walk.types(schema):
            return [of(schema.get("items"), depth + 1) for _ in range(2)]
        if isinstance(choices := schema.get("enum"), list):
            return " / ".join(str(choice) for choice in choices[:6] if choice is not None)
        if schema.get("format") == "date":
            return "YYYY-MM-DD"
        return PLACEHOLDERS.get(next(iter(walk.types(schema)), ""), "Anything")

    return of(root, 0)
