"""A typed correction as a value of its field's type: `8,200` is the number 8200."""

import contextlib
import re
from typing import Any

from runs import exactjson
from runs.evidence.matching import dates, numbers
from runs.evidence.matching.text import SearchableText
from runs.results.claims import Claim
from runs.results.fields import Value
from runs.schemas import response_format, walk

BOOLEANS = {"yes": True, "y": True, "true": True, "no": False, "n": False, "false": False}
EXPECTED = {
    "number": "a number, such as 8,200 or 2.4 billion",
    "integer": "a whole number, such as 8,200",
    "boolean": "yes or no",
    "date": "a date, such as 2025-03-14 or 14 March 2025",
}


def type_of(value: Value, output_schema: str = "") -> str:
    """As its schema declares it, or else as Seltz gave it: a key of EXPECTED, or `string`."""
    if isinstance(value, Claim):
        return "string"
    declared = _schema_at(output_schema, value.keys)
    if declared.get("format") == "date":
        return "date"
    if re.fullmatch("[0-9]{4}-[0-9]{2}-[0-9]{2}", value.text):
        return "date"
    if len(types := walk.types(declared)) == 1:
        return types[0] if types[0] in EXPECTED else "string"
    return "boolean" if isinstance(value.data, bool) else "number" if value.is_number else "string"


def parse(text: str, kind: str) -> Any:
    """Raises ValueError, saying what the field takes."""
    typed = SearchableText(" ".join(text.split()))
    if kind not in EXPECTED:
        return text
    if kind == "boolean" and typed.folded.rstrip(".") in BOOLEANS:
        return BOOLEANS[typed.folded.rstrip(".")]
    if kind == "date" and (day := dates.whole(typed)):
        return "-".join(f"{part:02}" for part in (day.year, day.month, day.day) if part)
    amount = next(numbers.scan(typed), None) if kind in ("number", "integer") else None
    if amount and (amount.start, amount.end) == (0, len(typed.folded)):
        is_whole = amount.number == amount.number.to_integral_value()
        if is_whole or kind == "number":
            return exactjson.Number(f"{int(amount.number)}" if is_whole else f"{amount.number:f}")
    raise ValueError(f"This field takes {EXPECTED[kind]}.")


def require_same_unit(text: str, value: Value) -> None:
    """A number field keeps no unit, so one that may not be the field's own is refused."""
    amount = next(numbers.scan(SearchableText(text)), None)
    words = re.findall("[a-z]+", value.path.rpartition(".")[2].lower())
    currency = next(
        (numbers.CURRENCIES[word] for word in words if word in numbers.CURRENCIES), "USD"
    )
    is_large = bool(value.is_number and re.fullmatch("-?[0-9]{4,}", value.text))
    if amount and amount.unit not in ("", currency, "" if is_large else "%"):
        raise ValueError("This field holds a bare number. Type it in the field’s own unit.")
    if is_large and re.fullmatch(r"\D*[1-9][0-9]{0,2}\.[0-9]{3}", text):
        raise ValueError(f"“{text}” could be read in two ways. Type it without the full stop.")


def _schema_at(output_schema: str, keys: tuple[str | int, ...]) -> walk.Schema:
    # There may be none, and an imported run's can be wrong in any way.
    with contextlib.suppress(ValueError, LookupError, TypeError):
        root = response_format.inner_schema(exactjson.loads(output_schema)) or {}
        return walk.at(root, keys)
    return {}
