"""What a scheduled refresh changed in a table, row by row, and the one message that tells it."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

from runs.evidence.matching.equality import content, is_null
from runs.models import Answer, Cell, Column, Schedule
from runs.models.schedule import Digest
from runs.notifications.inbox import Message
from runs.results.fields import Value
from runs.schedules import alerts
from runs.schedules.changes.significance import matters
from runs.tables.history import Entry, Reader
from runs.tables.progress import Progress

ROWS_AT_ONCE = 100
MAX_ROWS_KEPT = 100
MAX_ROWS_NAMED = 20


def read_on(digest: Digest, schedule: Schedule) -> bool:
    """Add the next few rows to it, unsaved. False if there were none."""
    batch = digest.batch
    left = batch.answers.filter(row__gt=digest.last_row, row__removed_at=None).order_by("row")
    ids = list(left.values_list("row", flat=True).distinct()[:ROWS_AT_ONCE])
    watched = alerts.watchable(schedule).keys() - set(schedule.muted)
    columns = [column for column in batch.table.columns.all() if str(column.key) in watched]
    scheduled = set(schedule.batches.values_list("id", flat=True))
    reader = Reader()
    answers = reader.answers(Answer.objects.filter(row__in=ids))
    names = Cell.objects.filter(row__in=ids, column__is_name=True).order_by("row")
    for row, name_key, name in names.values_list("row", "column__key", "text"):
        changes = []
        for column in columns:
            entries = reader.entries(column, answers[row])
            for old, new in _alerts(entries, scheduled, column, schedule.threshold):
                if new.answer.batch_id == batch.pk:
                    changes.append(_change(column, old, new))
        if changes:
            digest.changed_rows += 1
            digest.changed_cells += len(changes)
            # By its name, so that the link finds it on any page and after later refreshes.
            query = urlencode({f"c{name_key}": name[:200]})
            entry = {"id": row, "name": alerts.short(name), "query": query, "changes": changes}
            digest.rows = [*digest.rows, entry][:MAX_ROWS_KEPT]
    digest.last_row = max(ids, default=digest.last_row)
    return bool(ids)


def message(digest: Digest, schedule: Schedule, counts: Progress) -> Message | None:
    table, link = digest.batch.table, digest.batch.get_absolute_url()
    lines = []
    for row in digest.rows[:MAX_ROWS_NAMED]:
        lines += [row["name"], *(f"  {c['column']}: {c['text']}" for c in row["changes"])]
    if (more := digest.changed_rows - MAX_ROWS_NAMED) > 0:
        lines.append(f"And {more:,} more {'row' if more == 1 else 'rows'}.")
    if lines:
        first = digest.rows[0]
        cell = f"cell-{first['id']}-{first['changes'][0]['key']}"
        lines += [f"{counts}."] if counts.failed or counts.cancelled or counts.not_sent else []
        link = f"{table.get_absolute_url()}?show=changed#{cell}"
        return Message(f"Changed: {table} ({digest})", "\n".join(lines), link)
    if counts.failed:
        link = f"{table.get_absolute_url()}?show=failed"
        return Message(f"Refreshed with failures: {table}", f"{counts}.", link)
    if counts.ended and not (schedule.only_changes and alerts.watchable(schedule)):
        return Message(f"Refreshed: {table}", f"{counts}.", link)
    return None


def _alerts(
    entries: list[Entry], scheduled: set[int], column: Column, percent: int
) -> Iterator[tuple[Entry, Entry]]:
    """Each is measured from the one before, so small moves add up, and a change that a
    refresh by hand found first is still told."""
    baseline, is_watched = None, False
    for entry in (entry for entry in entries if not entry.run.is_partial):
        is_scheduled = entry.answer.batch_id in scheduled
        if baseline is None or (entry.is_found and not (is_watched or is_scheduled)):
            baseline = entry
        elif is_scheduled and _said(entry) and _differs(baseline, entry, column, percent):
            yield baseline, entry
            baseline = entry
        is_watched |= is_scheduled


def _said(entry: Entry) -> list[Value]:
    return [value for value in entry.originals if not is_null(value)]


def _differs(old: Entry, new: Entry, column: Column, percent: int) -> bool:
    if not _said(old):  # "None" after "not found" is still nothing.
        return any(value.data != [] for value in _said(new))
    before, after = ({content(value): value.text for value in _said(e)} for e in (old, new))
    gone = [text for meaning, text in before.items() if meaning not in after]
    come = [text for meaning, text in after.items() if meaning not in before]
    field = "›".join(column.path or ())
    return len(gone) != len(come) or any(
        matters(a, b, field, percent) for a, b in zip(gone, come, strict=True)
    )


def _change(column: Column, old: Entry, new: Entry) -> dict[str, Any]:
    before, after = (alerts.short("; ".join(v.text for v in _said(e))) for e in (old, new))
    text = f"{before} → {after}" if before else f"{after} (found)"
    if corrections := "; ".join(value.text for value in new.values if value.original):
        text += f" (the team’s correction, “{alerts.short(corrections)}”, stands)"
    return {"key": column.key, "column": column.name, "text": text}
