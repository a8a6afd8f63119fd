"""Fill a schema with the facts that its field names ask for, each with the page that states it."""

import re
from functools import lru_cache
from typing import Any

from runs.sandbox import spelling
from runs.sandbox.corpus import Facts
from runs.sandbox.search import words
from runs.sandbox.sources import Sources
from runs.sandbox.topics import STATED_IN, TOPICS, say

# What in a field's name asks for each fact. The first match wins.
ASKS_FOR = {
    "ceo": "ceo|chief executive|leader",
    "founded_on": "(founded|founding|incorporation) (on|date)|date (of )?(founded|founding)",
    "founded": "founded|founding|established",
    "employees": "employees?|headcount|staff",
    "growth": "growth",
    "revenue": "revenue|sales|turnover",
    "investors": "investors?|backers",
    "last_round_date": "(round|funding|raised?) (date|on)|date .*(round|funding)",
    "last_round_amount": "round (amount|size)",
    "last_round": "round|stage",
    "funding": "funding|raised",
    "competitors": "competitors?|rivals",
    "website": "website|url|homepage|site",
    "profitable": "profitable",
    "price": "price|amount|value",
    "date": "date|announced",
    "acquirer": "acquirer|buyer",
    "target": "target$|target (name|company)|acquired|acquisitions",
    "country": "country",
    "city": "city|headquarters|hq|location",
    "industry": "industry|sector",
    "products": "products|brands",
    "product": "product",
    "description": "description|summary|overview|about",
    "listed": "listed|public",
    "name": "^((names?|company|companies|legal|firm) ?)+$",  # Not a founder's name.
}
DESCRIPTION = "{name}, founded in {founded} and based in {city}, sells {product}."
TYPES = {bool: {"boolean"}, int: {"integer", "number"}, float: {"number"}}


class Fields:
    def __init__(self, known: dict[str, Facts], sources: Sources, root: Any) -> None:
        self.known, self.sources, self.root = known, sources, root
        self.grounding: list[dict[str, Any]] = []

    def fill(self, schema: Any, path: list[str], subjects: list[Facts]) -> Any:
        schema = self.resolve(schema)
        if len(path) > 6:  # A schema may refer to itself.
            return None
        if isinstance(schema.get("properties"), dict):
            return {
                name: self.fill(inner, [*path, name], subjects)
                for name, inner in schema["properties"].items()
            }
        name = next((part for part in reversed(path) if not part.isdecimal()), "")
        key = _asked_for(name)
        subject = subjects[0] if len(subjects) == 1 else {}  # One record cannot stand for several.
        if "items" not in schema:
            return self.fact(schema, path, subject, key)
        item = self.resolve(schema["items"])
        values: list[Any] = []
        for record in self.records(item, name, key, subjects):
            value = self.fill(item, [*path, str(len(values))], [record])
            values += [] if value is None else [value]
        return values or None

    def records(
        self, item: dict[str, Any], name: str, key: str, subjects: list[Facts]
    ) -> list[Facts]:
        """What a list is of: deals, the entries of one company's list, or the companies."""
        fields = item.get("properties", ())
        is_of_deals = {"acquirer", "target"} & set(map(_asked_for, {*fields} - {"acquisitions"}))
        if is_of_deals or re.search("acquisition|deals", name.lower()):
            return [deal for subject in subjects for deal in subject.get("acquisitions", ())]
        if key not in ("investors", "products", "competitors"):
            return subjects
        if len(subjects) != 1:
            return []
        entries = subjects[0].get(key, ())
        if key == "competitors" and fields:
            return [self.known[entry] for entry in entries if entry in self.known]
        return [{"name": entry, key: entry, "entry_of": (key, subjects[0])} for entry in entries]

    def fact(self, schema: dict[str, Any], path: list[str], subject: Facts, key: str) -> Any:
        if key == "founded" and schema.get("format") == "date":
            key = "founded_on"
        value = subject.get(key)
        if key == "description":
            value = say(DESCRIPTION, subject, spelling.in_report) or None
        if value is None or (value := _typed(schema, key, value)) is None:
            return None
        key, subject = subject.get("entry_of", (key, subject))
        topic = TOPICS["deal"] if "acquirer" in subject else STATED_IN.get(key, TOPICS["profile"])
        if citation := self.sources.cite(topic, subject, [key]):
            self.grounding.append({"field": ".".join(path), "citations": [citation]})
        return value

    def resolve(self, schema: Any) -> dict[str, Any]:
        """Follow a local `$ref`, and take the first choice of `anyOf` that is not null."""
        for _ in range(10):
            if not isinstance(schema, dict):
                break
            if "$ref" in schema:
                steps, schema = schema["$ref"].split("/")[1:], self.root
                for step in steps:
                    schema = schema.get(step, {})
            elif choices := schema.get("anyOf") or schema.get("oneOf"):
                schema = next((choice for choice in choices if choice != {"type": "null"}), {})
            else:
                return schema
        return {}


@lru_cache(1000)
def _asked_for(name: str) -> str:
    plain = " ".join(words(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))
    return next((key for key, asks in ASKS_FOR.items() if re.search(rf"\b({asks})\b", plain)), "")


def _typed(schema: dict[str, Any], key: str, value: Any) -> Any:
    """The value in a type that the schema allows, or None."""
    declared = schema.get("type", [])
    allowed = {declared} if isinstance(declared, str) else set(declared)
    native = TYPES.get(type(value), set())
    if not native or (allowed and not allowed & native):
        if allowed and "string" not in allowed:
            return None
        if isinstance(value, bool):
            value = "Yes" if value else "No"
        elif isinstance(value, list) or key in spelling.MONEY | spelling.PERCENT:
            value = spelling.in_report(key, value)
        value = str(value)
    return value if value in schema.get("enum", [value]) else None
