"""The kinds of page, and the sentences that state a subject's facts."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from runs.sandbox import corpus, spelling
from runs.sandbox.corpus import Facts

# What is added to the cited address of an odd page.
ENDINGS = {"pdf": ".pdf", "moved": "-old"}


@dataclass(frozen=True)
class Topic:
    name: str
    title: str
    publisher: str
    nearby: str
    statements: list[dict[str, list[str]]]
    facts: dict[str, str] = field(default_factory=dict)

    def slug(self, subject: Facts) -> str:
        return "-".join(self.title.format_map(subject).lower().replace(":", "").split())

    def oddity(self, subject: Facts) -> str:
        return str(subject.get("odd_pages", {}).get(self.name, ""))

    def cited_as(self, subject: Facts) -> str:
        return self.slug(subject) + ENDINGS.get(self.oddity(subject), "")

    def sentences(self, side: str, subject: Facts) -> Iterator[tuple[str, list[str]]]:
        """Each statement in the words of the "report" or the "page", and the facts in it."""
        spell = spelling.in_report if side == "report" else spelling.on_page
        for place, statement in enumerate(self.statements):
            # Neighbours in a report get different wordings, in changing combinations.
            turn = subject["number"] + place * (subject["number"] // 3)
            pattern = statement[side][turn % len(statement[side])]
            if text := say(pattern, subject, spell):
                yield text, _keys(pattern)


TOPICS = {name: Topic(name, **rest) for name, rest in corpus.read("topics").items()}
OF_COMPANY = [TOPICS[name] for name in ("profile", "results", "funding", "outlook")]
OF_MARKET = [TOPICS["market"], TOPICS["hurdles"]]
STATED_IN = {key: topic for topic in TOPICS.values() for key in topic.facts}


def say(pattern: str, subject: Facts, spell: Callable[[str, Any], str]) -> str:
    """Nothing, if a fact is unknown."""
    values = {key: subject.get("growth" if key == "trend" else key) for key in _keys(pattern)}
    if None in values.values():
        return ""
    return pattern.format_map({key: spell(key, value) for key, value in values.items()})


@cache
def _keys(pattern: str) -> list[str]:
    return re.findall(r"\{(\w+)\}", pattern)
