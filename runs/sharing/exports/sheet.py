"""Result rows as a grid of cells, with the sources beside each value."""

from collections.abc import Iterator
from dataclasses import dataclass

from runs.evidence.assessment import Assessment, Assessments
from runs.exactjson import Number
from runs.results.fields import Value
from runs.results.records import Row


@dataclass(frozen=True, slots=True)
class Links:
    urls: list[str]

    def __str__(self) -> str:
        return "\n".join(self.urls)


Cell = str | Number | Links


@dataclass(frozen=True, slots=True)
class Line:
    before: list[Cell]
    row: Row
    assessments: Assessments
    after: list[Cell]


def grid(
    before: list[str], columns: dict[str, str], after: list[str], lines: list[Line]
) -> Iterator[list[Cell]]:
    """The header, then each line: its leading cells, its result, and its closing cells."""
    # Evidence and reviews get only the columns that they have something to put in.
    used = {
        part
        for line in lines
        for m in line.assessments.values()
        for part, t in m.columns.items()
        if t
    }
    extras = [part for part in Assessment().columns if part in used]
    # Programs that read by header need every name once.
    names = [f"{name} (result)" if name in (*before, *after) else name for name in columns.values()]
    parts = ["", *(f" ({part})" for part in ("sources", *extras))]
    closing = [f"{name} (seltzdash)" if name in before else name for name in after]
    yield [*before, *(name + part for name in names for part in parts), *closing]
    for line in lines:
        cells = list(line.before)
        for name in columns:
            values = line.row.get(name, [])
            assessments = (
                [line.assessments.get(v.key, Assessment()).columns for v in values]
                if extras
                else []
            )
            cells += _cells(values)
            cells += [
                "; ".join(filter(None, (assessment[part] for assessment in assessments)))
                for part in extras
            ]
        yield cells + line.after


def _cells(values: list[Value]) -> list[Cell]:
    found = [value for value in values if value.data is not None]
    if not found:
        return ["", "not found" if values else ""]
    is_number = len(found) == 1 and found[0].is_number
    urls = [url for v in found for url in [source.url for source in v.sources] or ["uncited"]]
    text: Cell = found[0].data if is_number else "; ".join(value.text for value in found)
    return [text, Links(list(dict.fromkeys(urls)))]
