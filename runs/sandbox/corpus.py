"""The fictional pages that the sandbox knows, and the facts that each sentence states."""

import tomllib
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from string import Formatter
from typing import Any

NOTICE = "This page belongs to the seltzdash sandbox. Everything on it is invented."

PROFILE = [
    "{name} works in {industry} and offers {product}.",
    "{name} was founded in {founded} and is based in {city}, {country}.",
    "The chief executive of {name} is {ceo}.",
]
RESULTS = [
    "{name} reported revenue of {revenue} for the year, up {growth}%.",
    "At the end of the year {name} employed {employees} people.",
    "{name} is {listed}.",
]
DEAL = [
    "{acquirer} agreed to buy {target} on {date}.",
    "The price for {target} was {price}.",
]


@dataclass
class Sentence:
    page: str
    text: str
    facts: dict[str, Any]


@dataclass
class Company:
    name: str
    sentences: list[Sentence]
    deals: list[list[Sentence]]


@dataclass
class Corpus:
    companies: list[Company] = field(default_factory=list)
    titles: dict[str, str] = field(default_factory=dict)
    pages: dict[str, list[Sentence]] = field(default_factory=dict)

    @classmethod
    def load(cls) -> "Corpus":
        corpus = cls()
        text = Path(__file__).with_name("corpus.toml").read_text(encoding="utf-8")
        for facts in tomllib.loads(text)["company"]:
            corpus.add(facts)
        return corpus

    def add(self, facts: dict[str, Any]) -> None:
        name = facts["name"]
        sentences = self._write(f"{name}: profile", PROFILE, facts)
        sentences = sentences + self._write(f"{name}: annual results", RESULTS, facts)
        deals = [
            self._write(f"{name} buys {deal['target']}", DEAL, deal | {"acquirer": name})
            for deal in facts.get("acquisitions", [])
        ]
        self.companies.append(Company(name, sentences, deals))

    def markdown(self, slug: str) -> str:
        paragraphs = (sentence.text for sentence in self.pages[slug])
        return "\n\n".join([f"# {self.titles[slug]}", *paragraphs, NOTICE])

    def _write(self, title: str, patterns: list[str], facts: dict[str, Any]) -> list[Sentence]:
        slug = "-".join(title.lower().replace(":", "").split())
        self.titles[slug], self.pages[slug] = title, []
        for pattern in patterns:
            keys = [key for _, key, _, _ in Formatter().parse(pattern) if key]
            if all(key in facts for key in keys):
                text = pattern.format_map({key: _spell(key, facts[key]) for key in keys})
                self.pages[slug].append(Sentence(slug, text, {key: facts[key] for key in keys}))
        return self.pages[slug]


def _spell(key: str, value: Any) -> str:
    if key in ("revenue", "price"):
        return f"${value / 1e9:g} billion" if value >= 1e9 else f"${value / 1e6:g} million"
    if key == "employees":
        return f"{value:,}"
    if key == "listed":
        return "listed on the stock exchange" if value else "privately held"
    return f"{value.day} {value:%B %Y}" if isinstance(value, date) else str(value)
