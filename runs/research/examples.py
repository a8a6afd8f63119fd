"""One-click questions for an empty page: about the sandbox's companies, or the real world."""

import json
from typing import Any, NamedTuple

from django.conf import settings


class Example(NamedTuple):
    title: str
    query: str
    output_schema: str = ""


def _record(**properties: Any) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": {
            name: {"type": [kind, "null"]} if isinstance(kind, str) else kind
            for name, kind in properties.items()
        },
        "required": list(properties),
        "additionalProperties": False,
    }


def record_schema(**properties: Any) -> str:
    return json.dumps(_record(**properties), indent=2)


def _table(name: str, /, **columns: Any) -> str:
    return json.dumps(_record(**{name: {"type": "array", "items": _record(**columns)}}), indent=2)


def _question(in_sandbox: str, at_seltz: str) -> str:
    return in_sandbox if settings.SANDBOX else at_seltz


EXAMPLES = [
    Example(
        "A long cited report",
        _question(
            "Give an overview of the energy storage market and its main companies.",
            "Give an overview of the grid battery market and its main companies.",
        ),
    ),
    Example(
        "Data with a source for each value",
        _question(
            "Compare Quillfeather, Brambleworth, Lumenmoss and Pebblewick by size and leadership.",
            "Compare Airbus, Boeing and Embraer by size and leadership.",
        ),
        _table("companies", name="string", ceo="string", employees="integer", revenue="number"),
    ),
    Example(
        "A list of deals",
        _question(
            "Which acquisitions have these companies announced, and at what price?",
            "Which were the largest semiconductor acquisitions of the last twelve months?",
        ),
        _table("acquisitions", acquirer="string", target="string", date="string", price="number"),
    ),
    Example(
        "A long list of companies",
        "Find 20 companies in energy storage.",
        _table(
            "companies",
            name="string",
            description="string",
            website="string",
            city="string",
            founded="integer",
            ceo="string",
            employees="integer",
            revenue="number",
            profitable="boolean",
            funding="number",
            last_round_date="string",
            investors={"type": ["array", "null"], "items": {"type": "string"}},
        ),
    ),
]
