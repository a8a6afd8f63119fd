"""Two runs side by side, and which of their differences are worth a notification."""

from dataclasses import dataclass

from runs.models import Run
from runs.results import fields
from runs.schedules.changes import report_diff, values
from runs.schedules.changes.values import Change

LOOK_BACK = 10


@dataclass(frozen=True, slots=True)
class Comparison:
    changes: list[Change]
    lost: list[Change]
    new_sources: list[str]
    dropped_sources: list[str]
    report: list[list[report_diff.Piece] | int]


def of(old: Run, new: Run) -> Comparison:
    found = field_changes(old, new)
    before, after = (dict.fromkeys(s.url for s in run.body.output.sources) for run in (old, new))
    return Comparison(
        changes=[change for change in found if change.kind != "lost"],
        lost=[change for change in found if change.kind == "lost"],
        new_sources=[url for url in after if url not in before],
        dropped_sources=[url for url in before if url not in after],
        report=report_diff.between(old.body.output, new.body.output),
    )


def field_changes(old: Run, new: Run) -> list[Change]:
    before, after = (fields.read(run.body.output) for run in (old, new))
    return values.between(before.root if before else None, after.root if after else None)


def changes_to_report(run: Run, previous: Run) -> tuple[list[Change], Run]:
    """Real changes, and the run to compare with to see them all.

    A value that went missing and came back the same is not one.
    """
    found = [change for change in field_changes(previous, run) if change.kind != "lost"]
    older: Run | None = previous
    for _ in range(LOOK_BACK):
        if not any(c.kind == "found" for c in found) or not (
            older := older and older.predecessor()
        ):
            break
        since = {change.new.keys: change for change in field_changes(older, run) if change.new}
        checked = (since.get(c.new.keys) if c.kind == "found" and c.new else c for c in found)
        were_changed = sum(change.kind == "changed" for change in found)
        found = list(filter(None, checked))
        if sum(change.kind == "changed" for change in found) > were_changed:
            previous = older
    return found, previous
