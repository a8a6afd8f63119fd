"""Seeded research output: words by Zipf's law, in reports with the structure of real ones."""

import json
import random
from datetime import date, timedelta
from itertools import accumulate

COMMON = "revenue"
RARE = "zeppelinworks"
WORDS = [
    *("the", "of", "and", "in", "to", "for", "with", "company", "market", COMMON, "growth", "year"),
    *(
        "reported",
        "customers",
        "quarter",
        "million",
        "acquisition",
        "investors",
        "product",
        "sales",
    ),
    *("regulator", "margin", "supply", "Zürich", "pricing", "forecast", "board", "contract"),
]
SYLLABLES = [c + v + end for c in "bcdfglmnprstv" for v in "aeiou" for end in ("", "n", "r")]


class Writer:
    def __init__(self, seed):
        self.dice = dice = random.Random(seed)
        invented = ("".join(dice.choices(SYLLABLES, k=dice.randint(2, 4))) for _ in range(40_000))
        self.words = [*WORDS, *invented]
        self.weights = list(accumulate(1 / rank for rank in range(1, len(self.words) + 1)))

    def phrase(self, count):
        return " ".join(self.dice.choices(self.words, cum_weights=self.weights, k=count))

    def sentence(self, sources):
        dice = self.dice
        figure = dice.choice(["", f" **${dice.randint(1, 999)} million**", f" {dice.random():.1%}"])
        cites = "".join(f"[{dice.randint(1, sources)}]" for _ in range(dice.choice([0, 1, 1, 2])))
        return f"{self.phrase(dice.randint(10, 24)).capitalize()}{figure} {cites}".strip() + "."

    def block(self, sources):
        kind = self.dice.random()
        if kind < 0.15:
            return f"## {self.phrase(4).title()}"
        if kind < 0.25:
            return "\n".join(f"- {self.sentence(sources)}" for _ in range(3))
        if kind < 0.29:
            rows = (f"| {self.phrase(2)} | {self.dice.randint(1, 9999)} [1] |" for _ in range(5))
            return "\n".join(["| Name | Value |", "|---|--:|", *rows])
        return " ".join(self.sentence(sources) for _ in range(self.dice.randint(2, 5)))

    def output(self, characters, values=0, sources=0):
        """With a table of this many values, five to a record, nine in ten of them cited."""
        dice, sources = self.dice, sources or min(4 + characters // 700, 120)
        blocks, size = [], 0
        while size < characters:
            blocks.append(self.block(sources))
            size += len(blocks[-1])
        urls = [
            f"https://{self.words[n + 99]}.example/{dice.getrandbits(40)}" for n in range(sources)
        ]
        output = {
            "text": "\n\n".join(blocks),
            "sources": [{"id": number, "url": url} for number, url in enumerate(urls, 1)],
        }
        rows = [self.record() for _ in range(values // 5)]
        cited = [
            (f"rows.{at}.{key}", dice.randrange(sources))
            for at, row in enumerate(rows)
            for key in row
        ]
        grounding = [
            {"field": path, "citations": [{"source_id": at + 1, "url": urls[at]}]}
            for path, at in cited
            if dice.random() < 0.9
        ]
        return output | (
            {"structured": json.dumps({"rows": rows}), "grounding": grounding} if rows else {}
        )

    def flat_output(self, characters=3000, sources=0, mark=""):
        """One row's answer: a report, and FLAT_FIELDS, which between them cite every source.

        `mark` ends each address and name.
        """
        output = self.output(characters, sources=sources)
        listed = [source | {"url": source["url"] + mark} for source in output["sources"]]
        cited = [{"source_id": source["id"], "url": source["url"]} for source in listed]
        values = [
            value if key in ("revenue", "founded") else f"{value} {mark}".strip()
            for _ in range(4)
            for key, value in self.record().items()
        ]
        return output | {
            "sources": listed,
            "structured": json.dumps(dict(zip(FLAT_FIELDS, values, strict=False))),
            "grounding": [
                {"field": field, "citations": cited[at % len(cited) :: len(FLAT_FIELDS)]}
                for at, field in enumerate(FLAT_FIELDS)
            ],
        }

    def record(self):
        dice = self.dice
        return {
            "name": " ".join(dice.sample(self.words[1000:], 2)).title(),
            "ceo": " ".join(dice.sample(self.words[1000:], 2)).title(),
            "revenue": dice.randint(10**5, 10**10),
            "founded": str(date(1950, 1, 1) + timedelta(dice.randrange(27_000))),
            "summary": self.phrase(8),
        }


_FIELDS = {name: {"type": "string"} for name in ("name", "ceo", "founded", "summary")}
_RECORD = {"type": "object", "properties": _FIELDS | {"revenue": {"type": "number"}}}
_ROWS = {"type": "object", "properties": {"rows": {"type": "array", "items": _RECORD}}}
SCHEMA = json.dumps({"type": "json_schema", "json_schema": {"name": "rows", "schema": _ROWS}})
FLAT_FIELDS = [f"field_{number}" for number in range(16)]
_FLAT = {"type": "object", "properties": {name: {} for name in FLAT_FIELDS}}
FLAT_SCHEMA = json.dumps({"type": "json_schema", "json_schema": {"name": "row", "schema": _FLAT}})
ROW_QUERY = "Who runs {Company} in {Country}?"


def rows_file(count):
    writer = Writer(count)
    lines = (
        f"{writer.phrase(2)} {n};{writer.phrase(1)};{n:06};{writer.phrase(6)}" for n in range(count)
    )
    return "\n".join(["Company;Country;Code;Note", *lines]).encode()
