"""The review trail: what checking found for each of Seltz's values, and what the team said."""

from collections.abc import Iterable

from runs.evidence.assessment import Assessment, Assessments
from runs.results.fields import Value

PARTS = [*Assessment().columns, "correction source"]


def of(value: Value, assessments: Assessments) -> dict[str, str]:
    """Each of PARTS for a current value, or nothing if it was neither checked nor reviewed."""
    if not (assessment := assessments.get(value.key)):
        return {}
    cited = value.sources[0].url if value.original and value.sources else ""
    return assessment.columns | {"correction source": cited}


def table(named: Iterable[tuple[str, Value, dict[str, str]]]) -> list[list[str]]:
    """From each value's name and trail, with a header. Empty if none was checked or reviewed."""
    rows = []
    for name, value, said in named:
        if said:
            verdict = ". ".join(filter(None, [said["evidence"], said["review"]]))
            original = (value.original or value).text
            rows.append([name, original, said["correction"], verdict, said["passage"]])
    header = ["Field or claim", "Seltz said", "Correction", "Verdict", "Passage"]
    used = [column for column in range(len(header)) if any(row[column] for row in rows)]
    return [[row[column] for column in used] for row in [header, *rows]] if used else []
