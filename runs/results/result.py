"""Everything that is shown of a run's output, derived from what Seltz said."""

from collections import defaultdict
from dataclasses import dataclass

from runs.results import fields, report
from runs.schemas import conformance
from runs.seltz.envelope import Output, Source


@dataclass(frozen=True, slots=True)
class UsedSource:
    source: Source
    times_in_report: int
    values: list[fields.Value]


@dataclass(frozen=True, slots=True)
class Result:
    report: report.Report
    fields: fields.Fields | None
    cited: list[UsedSource]
    consulted: list[UsedSource]
    breaches: list[tuple[str, str]]


def source_ids(output: Output) -> set[int]:
    return {source.id for source in output.sources if source.id is not None}


def read(output: Output, output_schema: str = "") -> Result:
    rendered, structured = report.render(output.text, source_ids(output)), fields.read(output)
    values = defaultdict(list)
    for value in structured.values if structured else ():
        for source in value.sources:
            values[source].append(value)
    cited, consulted = list[UsedSource](), list[UsedSource]()
    for source in {source.anchor: source for source in [*output.sources, *values]}.values():
        times = rendered.citation_counts[source.id] if source.id else 0
        used = UsedSource(source, times, values[source])
        (cited if times or used.values else consulted).append(used)
    breaches = conformance.breaches(output_schema, output.structured) if structured else []
    return Result(rendered, structured, cited, consulted, breaches)
