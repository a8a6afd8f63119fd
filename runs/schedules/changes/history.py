"""What is news in a result, given those before it.

A value that was not found, or that a partial run never reached, is taken to be as last seen. So a
gap is no change, and hides none.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from runs.evidence.matching.equality import is_null, items_of
from runs.results.fields import Items, Node, Record, RecordList
from runs.schedules.changes import values
from runs.schedules.changes.pairing import Pairing
from runs.schedules.changes.values import Change

# How many whole results to look back over. The second is tried if a gap is still unexplained.
LOOK_BACK = (3, 12)


@dataclass(frozen=True, slots=True)
class Snapshot:
    root: Node | None
    is_partial: bool = False

    @property
    def is_whole(self) -> bool:
        return not self.is_partial and not is_null(self.root)


@dataclass(frozen=True, slots=True)
class News:
    changes: list[Change]
    lost: list[Change]
    """In the result before, and not found this time."""
    first_found: list[Change]
    """Missing before, when no result had been whole."""


def news(result: Snapshot, earlier: Iterable[Snapshot]) -> News:
    """`earlier` starts with the latest, and is read only as far as is needed."""
    unread = iter(earlier)
    read = [next(unread)]
    found = _since(read, result)
    lost = [change for change in found if change.kind == "lost"]
    for depth in LOOK_BACK:
        if read[-1].is_whole and all(change.kind != "found" for change in found):
            break
        count = len(read)
        while sum(r.is_whole for r in read) < depth and (older := next(unread, None)):
            read.append(older)
        found = _since(read, result) if len(read) > count else found
    found = [c for c in found if c.kind != "lost" and not _is_still_nothing(c)]
    if any(older.is_whole for older in read):
        return News(found, lost, [])
    first_found = [replace(c, kind="found") for c in found if c.kind in ("added", "found")]
    return News([c for c in found if c.kind not in ("added", "found")], lost, first_found)


def _since(earlier: list[Snapshot], result: Snapshot) -> list[Change]:
    known = None
    for older in reversed(earlier):
        known = _updated(known, older.root, older.is_partial)
    found = values.between(known, result.root)
    return [_as_partial(change) for change in found] if result.is_partial else found


def _as_partial(change: Change) -> Change:
    return replace(change, kind="lost") if change.kind == "removed" else change


def _is_still_nothing(change: Change) -> bool:
    return change.kind == "found" and items_of(change.new) == []


def _updated(old: Node | None, new: Node | None, is_partial: bool) -> Node | None:
    """`new`, with its gaps filled from `old`."""
    if old is None or is_null(new):
        return old or new
    if isinstance(old, Record) and isinstance(new, Record):
        entries = {
            key: _updated(old.entries.get(key), new.entries.get(key), is_partial)
            for key in new.entries | old.entries
        }
        return Record(new.path, {key: entry for key, entry in entries.items() if entry})
    old_items, new_items = items_of(old), items_of(new)
    if not old_items or new_items is None:
        return new
    pairs = [pair for pair in Pairing(old_items, new_items) if pair[1] or is_partial]
    items = [item for before, after in pairs if (item := _updated(before, after, is_partial))]
    rows = [item for item in items if isinstance(item, Record)]
    return new if not items else RecordList([], rows) if len(rows) == len(items) else Items(items)
