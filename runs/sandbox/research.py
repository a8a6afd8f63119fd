"""Answer a question from the corpus alone: a quoted report, and fields that a page states."""

import json
import re
from typing import Any

from runs.sandbox.corpus import Company, Corpus, Sentence

# Words in a field's name that ask for each fact. The first match wins.
ASKS_FOR = {
    "ceo": "ceo chief executive leader",
    "founded": "founded founding established",
    "employees": "employees employee headcount staff",
    "growth": "growth",
    "revenue": "revenue sales turnover",
    "price": "price amount value",
    "date": "date announced",
    "acquirer": "acquirer buyer",
    "target": "target acquired",
    "country": "country",
    "city": "city headquarters hq location",
    "industry": "industry sector",
    "product": "product products description summary",
    "listed": "listed public",
    "name": "name company",
}
DEAL_WORDS = {"acquisitions", "acquisition", "deals", "acquirer", "target", "buyer"}
SEARCHED = ("industry", "city", "country", "ceo")
TYPES = {bool: {"boolean"}, int: {"integer", "number", "string"}, float: {"number", "string"}}


def words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower()))


def search(corpus: Corpus, query: str) -> list[Company]:
    asked = words(query)
    if named := [c for c in corpus.companies if c.name.split()[0].lower() in asked]:
        return named
    about = [
        company
        for company in corpus.companies
        if any(asked & words(s.facts.get(key, "")) for s in company.sentences for key in SEARCHED)
    ]
    return about or (corpus.companies if asked & {"companies", "acquisitions"} else [])


class Research:
    def __init__(self, corpus: Corpus, pages_url: str, query: str) -> None:
        self.companies = search(corpus, query)
        self.known = [company.name for company in corpus.companies]
        slugs = dict.fromkeys(s.page for c in self.companies for s in _everything(c))
        self.sources = {
            slug: {"id": number, "url": f"{pages_url}/{slug}"}
            for number, slug in enumerate(slugs, 1)
        }
        self.grounding: list[dict[str, Any]] = []
        self.root: Any = {}

    def output(self, response_format: dict[str, Any] | None) -> dict[str, Any]:
        output = {"text": self.report(), "sources": list(self.sources.values())}
        if not response_format or response_format["type"] == "text":
            return output
        fields = dict.fromkeys(("name", "industry", "city", "founded"), True)
        self.root = response_format.get("json_schema", {}).get("schema") or {
            "properties": {"companies": {"items": {"properties": fields}}}
        }
        # One record cannot stand for several companies.
        subject = self.companies[0].sentences if len(self.companies) == 1 else []
        value = self.fill(self.root, [], self.companies, subject)
        return output | {"structured": json.dumps(value), "grounding": self.grounding}

    def report(self) -> str:
        lead = "*A sandbox answer, quoted from invented pages. Seltz was not asked.*"
        if not self.companies:
            known = ", ".join(self.known)
            return f"{lead}\n\nNo sandbox page is about that. The pages cover {known}."
        parts = [lead]
        for company in self.companies:
            parts += [f"## {company.name}", self.quote(company.sentences[:3])]
            parts += [self.quote(company.sentences[3:])]
            parts += ["\n".join(f"- {self.quote(deal)}" for deal in company.deals)]
        return "\n\n".join(filter(None, parts))

    def quote(self, sentences: list[Sentence]) -> str:
        return " ".join(f"{s.text[:-1]} [{self.sources[s.page]['id']}]." for s in sentences)

    def fill(
        self, schema: Any, path: list[str], companies: list[Company], subject: list[Sentence]
    ) -> Any:
        schema = self.resolve(schema)
        if len(path) > 6:  # A schema may refer to itself.
            return None
        if isinstance(schema.get("properties"), dict):
            return {
                key: self.fill(inner, [*path, key], companies, subject)
                for key, inner in schema["properties"].items()
            }
        if "items" not in schema:
            return self.fact(schema, path, subject)
        item = self.resolve(schema["items"])
        asked = words(" ".join([*path[-1:], *item.get("properties", ())]))
        records: list[tuple[list[Company], list[Sentence]]]
        if asked & DEAL_WORDS:
            records = [([], deal) for company in companies for deal in company.deals]
        else:
            records = [([company], company.sentences) for company in companies]
        values: list[Any] = []
        for within, sentences in records:
            value = self.fill(item, [*path, str(len(values))], within, sentences)
            values += [] if value is None else [value]
        return values or None

    def fact(self, schema: dict[str, Any], path: list[str], subject: list[Sentence]) -> Any:
        name = next((part for part in reversed(path) if not part.isdecimal()), "")
        asked = words(name)
        key = next((key for key, hints in ASKS_FOR.items() if asked & set(hints.split())), None)
        if key == "name" and not asked <= {"name", "company", "legal"}:
            return None  # A founder's name is not the company's.
        sentence = next((s for s in subject if key in s.facts), None)
        if key is None or sentence is None:
            return None
        value = sentence.facts[key]
        declared = schema.get("type", [])
        allowed = {declared} if isinstance(declared, str) else set(declared)
        fitting = TYPES.get(type(value), {"string"})
        if allowed and not allowed & fitting:
            return None
        if fitting == {"string"} or allowed & fitting == {"string"}:
            value = str(value)
        if value not in schema.get("enum", [value]):
            return None
        source = self.sources[sentence.page]
        citation = {"source_id": source["id"], "url": source["url"]}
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


def _everything(company: Company) -> list[Sentence]:
    return company.sentences + [sentence for deal in company.deals for sentence in deal]
