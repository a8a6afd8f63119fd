"""What a row's answers have said of each column, and which of them counts."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

from django.db.models import QuerySet

from runs.evidence import current, reviews
from runs.evidence.assessment import Assessment, Assessments
from runs.evidence.matching.equality import content, is_null
from runs.models import Answer, Column, Run, Status
from runs.results import claims, fields
from runs.results.fields import Value
from runs.tables import columns


@dataclass(frozen=True, slots=True)
class Entry:
    """One answer's part in one cell."""

    answer: Answer
    run: Run
    originals: list[Value]
    assessments: Assessments

    def assessment(self, value: Value) -> Assessment:
        return self.assessments.get(value.key) or Assessment()

    @property
    def claim_assessments(self) -> list[Assessment]:
        return [found for key, found in self.assessments.items() if claims.is_claim(key)]

    @property
    def values(self) -> list[Value]:
        return [current.value(value, self.assessment(value)) for value in self.originals]

    @property
    def is_found(self) -> bool:
        return any(not is_null(v) or self.assessment(v).is_wrong for v in self.originals)

    @property
    def text(self) -> str:
        return "; ".join(
            v.text for v in self.values if v.data not in (None, [], {}) and not is_null(v)
        )

    @property
    def meaning(self) -> Hashable:
        """Of what Seltz said, whatever its order or spelling."""
        return frozenset(Counter(content(v) for v in self.originals if not is_null(v)).items())


class Reader:
    """Reads each run once, however many rows and columns draw on it."""

    def __init__(self) -> None:
        self._runs: dict[int, tuple[list[Value], Assessments]] = {}
        self._answers: dict[int, dict[columns.Path, list[Value]]] = {}

    def answers(self, answers: QuerySet[Answer]) -> dict[int, list[Answer]]:
        """By row, oldest first."""
        listed = list(answers)
        runs = Run.objects.filter(pk__in={answer.run_id or 0 for answer in listed})
        loaded = (
            runs.select_related("body", "source_check").prefetch_related("reviews__by").in_bulk()
        )
        by_row = defaultdict(list)
        for answer in listed:
            answer.run = loaded.get(answer.run_id)
            by_row[answer.row_id].append(answer)
        return by_row

    def by_path(self, answer: Answer, run: Run) -> dict[columns.Path, list[Value]]:
        if run.id not in self._runs:
            data = fields.read(run.body.output)
            self._runs[run.id] = data.values if data else [], reviews.assessments_of(run)
        if answer.pk not in self._answers:
            record, found = tuple(answer.record or ()), defaultdict(list)
            for value in self._runs[run.id][0]:
                if value.keys[: len(record)] == record:
                    found[columns.path_of(value, len(record))].append(value)
            self._answers[answer.pk] = dict(found)
        return self._answers[answer.pk]

    def entries(self, column: Column, answers: Iterable[Answer]) -> list[Entry]:
        found = []
        for answer in answers:
            is_own = answer.question_key == column.question_key and not (
                column.is_name and answer.record is None
            )
            if is_own and (run := answer.run) and run.status == Status.COMPLETED:
                by_path = self.by_path(answer, run)
                values = [] if column.is_report else columns.values_in(column, by_path)
                found.append(Entry(answer, run, values, self._runs[run.id][1]))
        return found


def shown(entries: list[Entry]) -> Entry | None:
    """The latest that found something: "not found" erases nothing, unless the question is new."""
    if not entries:
        return None
    same = (e for e in reversed(entries) if e.answer.asked in ("", entries[-1].answer.asked))
    return next((entry for entry in same if entry.is_found), entries[-1])


def replaced(entries: list[Entry]) -> Entry | None:
    """What the latest answer took the place of, if it says something else."""
    before = shown(entries[:-1])
    is_change = (
        before
        and before.is_found
        and entries[-1].is_found
        and before.meaning != entries[-1].meaning
    )
    return before if is_change else None
