"""The query of a follow-up. Seltz keeps no context, so the query itself says what came before."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from runs.evidence.matching import terms
from runs.results import links
from runs.results.claims import Claim
from runs.results.fields import Value

MAX_BYTES = 8 * 1024
MAX_QUESTION_BYTES = 3000
MAX_PASSAGE_BYTES = 2000
MAX_EARLIER_BYTES = 1200
MAX_FACT_BYTES = 700
MAX_CONTEXT_BYTES = 300
MAX_EARLIER = 4
INTRODUCTION = (
    "This follows up earlier research. What is below is background: check it where it matters, "
    "and answer only the question above."
)


@dataclass(frozen=True, slots=True)
class Earlier:
    questions: Sequence[str]
    """Oldest first."""
    claims: Sequence[Claim]
    wrong: Mapping[str, Value]
    """Of the claims, by key, with their corrections."""
    values: Sequence[Value]
    """In their current form."""


@dataclass(frozen=True, slots=True)
class _Fact:
    line: str
    words: str
    is_value: bool = False


def compose(question: str, earlier: Earlier, passage: str, numbers: Collection[int]) -> str:
    """`numbers` are those of the claims that the `passage` touches."""
    asked = [*earlier.questions[:-MAX_EARLIER][:1], *earlier.questions[-MAX_EARLIER:]]
    lines = [f"Earlier question: {cut(text, MAX_EARLIER_BYTES // len(asked))}" for text in asked]
    parts = [question, INTRODUCTION, "\n".join(lines)]
    values = _of_values(earlier.values)
    if passage:
        parts.append(
            f"It is about this passage of the report:\n“{cut(passage, MAX_PASSAGE_BYTES)}”"
        )
        touched = [claim for claim in earlier.claims if claim.number in numbers]
        if touched and touched[0].context:  # Or else "It grew" would be about nothing.
            parts[-1] += f"\nWhere it stands: {cut(touched[0].context, MAX_CONTEXT_BYTES)}"
        facts = _behind(touched, earlier.wrong) + _ranked(values, f"{question} {passage}", True)
        headings = "Behind that passage:", "Data found earlier:"
    else:
        facts = _ranked(_of_claims(earlier.claims, earlier.wrong) + values, question)
        headings = "Found earlier:", "Data found earlier:"
    room = MAX_BYTES - len("\n\n".join([*parts, *headings]).encode())
    chosen: tuple[list[str], list[str]] = [], []
    for fact in facts:
        if (size := len(fact.line.encode()) + 1) <= room:
            chosen[fact.is_value].append(fact.line)
            room -= size
    parts += ["\n".join([h, *lines]) for h, lines in zip(headings, chosen, strict=True) if lines]
    return "\n\n".join(parts)


def cut(text: str, most_bytes: int) -> str:
    line = " ".join(text.split()).encode()
    if len(line) <= most_bytes:
        return line.decode()
    return line[: most_bytes - len("…".encode())].decode(errors="ignore") + "…"


def _line(text: str, value: Value) -> str:
    urls = [url for source in value.sources[:3] if (url := links.fetchable(source.url))]
    return f"- {cut(text, MAX_FACT_BYTES)}" + (f" ({' '.join(urls)})" if urls else "")


def _of_claims(claims: Sequence[Claim], wrong: Mapping[str, Value]) -> list[_Fact]:
    """A wrong claim gives way to its correction, and is otherwise left out."""
    return [
        _Fact(_line(f"{claim.place}{said.text}", said), f"{claim.context} {said.text}")
        for claim in claims
        if (said := wrong.get(claim.key, claim)).text
    ]


def _behind(claims: Sequence[Claim], wrong: Mapping[str, Value]) -> list[_Fact]:
    warnings, urls = [], list[str]()
    for claim in claims:
        if said := wrong.get(claim.key):
            right = f" Correction: {said.text}" if said.text else ""
            warnings.append(_line(f"We found this wrong: “{cut(claim.text, 200)}”{right}", said))
        else:
            urls += filter(None, (links.fetchable(source.url) for source in claim.sources))
    return [_Fact(line, "") for line in (*warnings, *(f"- {u}" for u in dict.fromkeys(urls)))]


def _of_values(values: Sequence[Value]) -> list[_Fact]:
    """Each under its record's first value, which is as a rule its name."""
    names: dict[tuple[str | int, ...], str] = {}
    facts = []
    for value in values:
        if value.data is not None:
            name = names.setdefault(value.keys[:-1], value.text[:80])
            text = f"{value.label}{'' if name == value.text[:80] else f' ({name})'}: {value.text}"
            facts.append(_Fact(_line(text, value), text, is_value=True))
    return facts


def _ranked(facts: list[_Fact], wanted: str, must_match: bool = False) -> list[_Fact]:
    """By the rare words that they share with it. Claims and values take turns among equals."""
    words = set(terms.of(wanted))
    shared = [words.intersection(terms.of(fact.words)) for fact in facts]
    counts, seen = Counter(word for found in shared for word in found), Counter[bool]()
    ranks = []
    for fact, found in zip(facts, shared, strict=True):
        seen[fact.is_value] += 1
        score = math.fsum(math.log(1 + len(facts) / counts[word]) for word in found)
        if found or not must_match:
            ranks.append(((-score, seen[fact.is_value]), fact))
    return [fact for _, fact in sorted(ranks, key=lambda ranked: ranked[0])]
