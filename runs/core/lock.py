"""The write lock: one writer at a time, on PostgreSQL as on SQLite."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from django.db import transaction
from django.db.models import F

from runs.models import Revision

_changes = ContextVar[list[bool]]("changes")


@contextmanager
def write_lock() -> Iterator[None]:
    """A transaction that no other writer overlaps. It nests. Never call Seltz inside."""
    if _changes.get(None) is not None:
        yield
        return
    token = _changes.set(changes := list[bool]())
    try:
        with transaction.atomic():
            Revision.lock()
            yield
            if changes:
                Revision.change(number=F("number") + 1)
    finally:
        _changes.reset(token)


def mark_changed() -> None:
    """Inside `write_lock`: tell open pages that there is something new to show."""
    _changes.get().append(True)
