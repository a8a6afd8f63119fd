"""Everything that is shown of a run's output, derived from what Seltz said."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from runs.results import fields, links, report
from runs.results.fields import Fields
from runs.schemas import conformance
from runs.seltz.envelope import Output, Source


@dataclass(frozen=True, slots=True)
class UsedSource:
    source: Source
    times_in_report: int
    values: list[fields.Value]


@dataclass(frozen=True)
class Result:
    report: report.Report
    fields: fields.Fields | None
    cited: list[UsedSource]
    consulted: list[UsedSource]
    violations: list[tuple[str, str]]

    def with_fields(self, changed: Fields) -> "Result":
        listed = [used.source for used in (*self.cited, *self.consulted) if used.source.id]
        return _assemble(
            self.report, changed, sorted(listed, key=lambda s: s.id or 0), self.violations
        )

    @cached_property
    def cited_urls(self) -> list[str]:
        """The pages behind its values, and then those behind its report's claims."""
        values = [*(self.fields.values if self.fields else ()), *self.report.claims]
        return urls_of(source for value in values for source in value.sources)


def cited_urls(output: Output) -> list[str]:
    """For a table's answer. Where it has data, the report behind it is left out."""
    return read(replace(output, text="") if output.structured else output).cited_urls


def urls_of(sources: Iterable[Source]) -> list[str]:
    return list(
        dict.fromkeys(filter(None, (links.fetchable(s.url) for s in dict.fromkeys(sources))))
    )


def read(output: Output, output_schema: str = "") -> Result:
    rendered, structured = report.render(output.text, output.urls), fields.read(output)
    violations = (
        conformance.violations(output_schema, output.structured)
        if structured and output_schema
        else []
    )
    return _assemble(rendered, structured, output.sources, violations)


def _assemble(
    rendered: report.Report,
    structured: fields.Fields | None,
    listed: list[Source],
    violations: list[tuple[str, str]],
) -> Result:
    values = defaultdict(list)
    for value in structured.values if structured else ():
        for source in value.sources:
            values[source].append(value)
    cited, consulted = list[UsedSource](), list[UsedSource]()
    for source in {source.anchor: source for source in [*listed, *values]}.values():
        times = rendered.citation_counts[source.id] if source.id else 0
        used = UsedSource(source, times, values[source])
        (cited if times or used.values else consulted).append(used)
    return Result(rendered, structured, cited, consulted, violations)
