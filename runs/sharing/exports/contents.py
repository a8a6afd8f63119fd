"""What a Word or Markdown document holds, whichever of the two is written."""

from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from runs.evidence import current
from runs.evidence.assessment import Assessments
from runs.results import claims, fields, records, report
from runs.results.fields import Value
from runs.seltz.envelope import Output, Source
from runs.sharing.exports import trail
from runs.sharing.exports.cover import Cover

REMARKS = {
    "cited": "",
    "uncited": "(uncited)",
    "missing": "not found",
    "corrected": "(corrected by the team)",
    "withheld": "withheld by the team",
}


class Part(NamedTuple):
    """A value's text, then our remark on it, then its footnotes."""

    text: str
    remark: str
    sources: Sequence[Source]
    spellings: list[str]


def parts(
    value: Value, has_trail: bool, spell: Callable[[Value], str] = lambda v: v.text
) -> list[Part]:
    if not (has_trail and value.original):
        return [Part(spell(value), REMARKS[value.grounding], value.sources, value.spellings)]
    remark = "(marked wrong)" if value.data is None else f"(corrected to {spell(value)})"
    return [*parts(value.original, False, spell), Part("", remark, value.sources, value.spellings)]


@dataclass(frozen=True, slots=True)
class Contents:
    """Of one run. A thread's document has several, each later one under its own `cover`."""

    cover: Cover
    caveats: list[str]
    report: SyntaxTreeNode
    rows: list[records.FlatRecord]
    assessments: Assessments
    trail: list[list[str]]
    listed: dict[int | None, Source]
    addresses: list[str]
    """All that Seltz listed or cited."""
    passage: str = ""
    """What a follow-up is about."""

    @classmethod
    def read(cls, output: Output, cover: Cover, assessments: Assessments) -> "Contents":
        original = fields.read(output)
        data = original and current.data(original, assessments)
        urls = output.urls
        unlisted = [s for cited in output.grounding.values() for s in cited if s.id not in urls]
        tokens, reviewed = parse_with_corrections(output.text, urls, assessments)
        traced = [(records.heading(v.path), v) for v in (data.values if data else ())]
        traced += [(claim.label, claim) for claim in reviewed]
        return cls(
            cover=cover,
            caveats=[*cover.caveats, *filter(None, [current.notice(data)])],
            report=SyntaxTreeNode(tokens),
            rows=records.rows(data.root) if data and data.root else [],
            assessments=assessments,
            trail=trail.table(
                (name, v, trail.of(v, assessments)) for name, v in traced if cover.has_trail
            ),
            listed={source.id: source for source in output.sources},
            addresses=[source.url for source in (*output.sources, *unlisted) if source.url],
        )


def source_of(citation: SyntaxTreeNode, listed: Mapping[int | None, Source]) -> Source:
    """A correction's source is not among those listed."""
    return citation.meta.get("source") or listed[citation.meta["id"]]


def uncited(thread: Sequence[Contents], cited: Container[str]) -> list[str]:
    addresses = (url for contents in thread for url in contents.addresses if url not in cited)
    # A text fragment could quote a value that the team has set aside.
    return list(dict.fromkeys(url.partition(":~:")[0].rstrip("#") for url in addresses))


def parse_with_corrections(
    text: str, urls: Mapping[int, str], assessments: Assessments
) -> tuple[list[Token], list[Value]]:
    """A report with each wrong claim struck out, and those claims that have a trail."""
    tokens = report.parse(text, urls)
    if not any(map(claims.is_claim, assessments)):
        return tokens, []
    listed = claims.mark(tokens, urls)
    wrong = current.wrong_claims(listed, assessments)
    for token in tokens:
        if token.children:
            token.children = [new for old in token.children for new in _redrawn(old, wrong)]
    return tokens, [wrong.get(claim.key, claim) for claim in listed]


def _redrawn(token: Token, wrong: Mapping[str, Value]) -> Iterator[Token]:
    if "claim" not in token.meta:
        yield token
    elif said := wrong.get(token.meta["claim"].key):
        yield Token(token.type.replace("claim", "s"), "s", token.nesting, markup="~~")
        if token.nesting < 0:
            yield Token("text", "", 0, content=" ")
            yield Token("em_open", "em", 1, markup="*")
            yield Token("text", "", 0, content=f"({current.remark(said)})")
            yield Token("em_close", "em", -1, markup="*")
            yield from (Token("citation", "", 0, meta={"source": s}) for s in said.sources)
