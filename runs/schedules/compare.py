"""Two runs side by side. Alerts, a schedule's history and the comparison page all read this."""

from collections.abc import Iterator
from dataclasses import dataclass

from runs.models import Run
from runs.results import fields
from runs.results.fields import Value
from runs.schedules.changes import history, report_diff
from runs.schedules.changes.history import News, Snapshot

MAX_EARLIER_RUNS = 60


@dataclass(frozen=True, slots=True)
class Comparison:
    news: News
    new_sources: list[str]
    dropped_sources: list[str]
    report: list[list[report_diff.Piece] | int]
    runs_by_value: dict[int, Run]

    def run_of(self, value: Value | None) -> Run | None:
        """Which run an earlier value is from. After a gap, that is not the latest."""
        return self.runs_by_value.get(id(value))


def of(old: Run, new: Run) -> Comparison:
    runs_by_value: dict[int, Run] = {}

    def noted(run: Run) -> Snapshot:
        result = _result(run)
        if result.root:
            runs_by_value.update(dict.fromkeys(map(id, fields.values(result.root)), run))
        return result

    before, after = (dict.fromkeys(s.url for s in run.body.output.sources) for run in (old, new))
    return Comparison(
        news=history.news(_result(new), map(noted, _back_from(old))),
        new_sources=[url for url in after if url not in before],
        dropped_sources=[url for url in before if url not in after],
        report=report_diff.between(old.body.output, new.body.output),
        runs_by_value=runs_by_value,
    )


def news(old: Run, new: Run) -> News:
    return history.news(_result(new), map(_result, _back_from(old)))


def _back_from(latest: Run) -> Iterator[Run]:
    """It and the runs before it, for as long as the question was the same."""
    run: Run | None = latest
    for _ in range(MAX_EARLIER_RUNS):
        if run is None or run.fingerprint != latest.fingerprint:
            return
        yield run
        run = run.predecessor()


def _result(run: Run) -> Snapshot:
    read = fields.read(run.body.output)
    return Snapshot(read.root if read else None, run.is_partial)
