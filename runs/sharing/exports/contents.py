"""What a Word or Markdown document holds, whichever of the two is written."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode

from runs.evidence import current
from runs.evidence.assessment import Assessments
from runs.results import fields, records, report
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
    caveats: list[str]
    report: SyntaxTreeNode
    rows: list[records.FlatRecord]
    has_trail: bool
    trail: list[list[str]]
    listed: dict[int | None, Source]
    addresses: list[str]
    """All that Seltz listed or cited."""

    @classmethod
    def read(cls, output: Output, cover: Cover, assessments: Assessments) -> "Contents":
        original = fields.read(output)
        data = original and current.data(original, assessments)
        ids = output.urls
        unlisted = [s for cited in output.grounding.values() for s in cited if s.id not in ids]
        traced = data.values if data and cover.has_trail else []
        return cls(
            caveats=[*cover.caveats, *filter(None, [current.notice(data)])],
            report=SyntaxTreeNode(report.parse(output.text, ids)),
            rows=records.rows(data.root) if data and data.root else [],
            has_trail=cover.has_trail,
            trail=trail.table(
                (records.heading(v.path), v, trail.of(v, assessments)) for v in traced
            ),
            listed={source.id: source for source in output.sources},
            addresses=[source.url for source in (*output.sources, *unlisted) if source.url],
        )

    def addresses_besides(self, cited: Container[str]) -> list[str]:
        # A text fragment could quote a value that the team has set aside.
        rest = (url.partition(":~:")[0].rstrip("#") for url in self.addresses if url not in cited)
        return list(dict.fromkeys(rest))
