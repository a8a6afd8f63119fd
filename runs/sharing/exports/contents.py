"""What a Word or Markdown document holds, whichever of the two is written."""

from collections.abc import Container, Sequence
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
        ids = output.source_ids
        unlisted = [s for cited in output.grounding.values() for s in cited if s.id not in ids]
        return cls(
            caveats=[*cover.caveats, *filter(None, [current.notice(data)])],
            report=SyntaxTreeNode(report.parse(output.text, ids)),
            rows=records.rows(data.root) if data and data.root else [],
            has_trail=cover.has_trail,
            trail=trail.table(data.values, assessments) if data and cover.has_trail else [],
            listed={source.id: source for source in output.sources},
            addresses=[source.url for source in (*output.sources, *unlisted) if source.url],
        )

    def parts(self, value: Value) -> list[Part]:
        if not (self.has_trail and value.original):
            return [Part(value.text, REMARKS[value.grounding], value.sources, value.spellings)]
        remark = "(marked wrong)" if value.data is None else f"(corrected to {value.text})"
        return [*self.parts(value.original), Part("", remark, value.sources, value.spellings)]

    def addresses_besides(self, cited: Container[str]) -> list[str]:
        # A text fragment could quote a value that the team has set aside.
        rest = (url.partition(":~:")[0].rstrip("#") for url in self.addresses if url not in cited)
        return list(dict.fromkeys(rest))
