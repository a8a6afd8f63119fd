"""What a schedule watches, whom it tells, and what it says of a run."""

from collections.abc import Iterable

from django.urls import reverse

from runs.core import permissions
from runs.models import Run, Schedule, Status, User
from runs.notifications import inbox
from runs.notifications.inbox import Message
from runs.results import fields
from runs.schedules import compare
from runs.schedules.changes.significance import matters
from runs.tables import columns

MAX_CHANGES_NAMED = 8


def watchable(schedule: Schedule) -> dict[str, str]:
    """The name of each researched column or field, by the key that `muted` holds."""
    if schedule.table:
        found = schedule.table.columns.all()
        return {str(c.key): c.name for c in found if not (c.is_input or c.is_report)}
    body = schedule.run.body
    result = fields.read(body.output)
    paths = dict.fromkeys(columns.paths_in(body.output_schema))
    paths |= dict.fromkeys(map(columns.path_of, result.values if result else ()))
    parents = {path[:length] for path in paths for length in range(len(path))}
    leaves = [path for path in paths if path and path not in parents][: columns.MAX_COLUMNS]
    return {".".join(path): " › ".join(map(fields.label, path)) for path in leaves}


def people(schedule: Schedule) -> list[User]:
    """With nobody chosen, or none of them left, its owner."""
    readers = permissions.readers(schedule.project).order_by("username")
    chosen = readers.filter(pk__in=schedule.recipients.all()) if schedule.pk else []
    return sorted(chosen, key=lambda user: user != schedule.owner) or [schedule.owner]


def tell(schedule: Schedule, message: Message, also: Iterable[User] = ()) -> None:
    told = dict.fromkeys([*also, *people(schedule)])
    inbox.post_to_all(told, message._replace(about=message.about or schedule.subject))


def about(schedule: Schedule, run: Run) -> tuple[Message | None, dict[str, str]] | None:
    """The message, and the schedule's new `baselines`. None if the run cannot be compared."""
    if run.status != Status.COMPLETED or not (before := run.predecessor()):
        return None
    lines, baselines = [], dict(schedule.baselines)
    for change in compare.news(before, run).changes:
        value, label = change.new or change.old, change.label
        old, new = (v.text if v else "" for v in (change.old, change.new))
        baseline = baselines.pop(label, old)
        if value is None or ".".join(path := columns.path_of(value)) in schedule.muted:
            continue
        if change.kind != "changed":
            lines.append(f"{short(label, 150)}: {short(new or old)} ({change.kind})")
        elif matters(baseline, new, "›".join(path), schedule.threshold):
            lines.append(f"{short(label, 150)}: {short(baseline)} → {short(new)}")
        else:
            baselines[label] = baseline
    if (more := len(lines) - MAX_CHANGES_NAMED) > 0:
        lines[MAX_CHANGES_NAMED:] = [f"And {more} more."]
    link = reverse("compare_with", args=[run.id, before.id])
    return Message(f"Changed: {run}", "\n".join(lines), link) if lines else None, baselines


def short(text: str, length: int = 100) -> str:
    text = " ".join(text.split())
    return text if len(text) <= length else f"{text[: length - 1]}…"
