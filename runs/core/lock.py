"""The write lock: one writer at a time, on PostgreSQL as on SQLite."""

import fcntl
import logging
import os
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from django.db import connection, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import F

from runs.models import Revision

log = logging.getLogger(__name__)

LONG_SECONDS = 0.25
_WRITES = ("BEGIN", "INSERT", "UPDATE", "DELETE")

_changes = ContextVar[list[bool]]("changes")
_has_turn = ContextVar("has_turn", default=False)


@contextmanager
def write_lock() -> Iterator[None]:
    """A transaction that no other writer overlaps. It nests. Never call Seltz inside."""
    if is_held():
        yield
        return
    token, taken_at = _changes.set(changes := list[bool]()), None
    try:
        with _turn(), transaction.atomic():
            Revision.lock()
            taken_at = time.perf_counter()
            yield
            if changes:
                Revision.change(number=F("number") + 1)
    finally:
        _changes.reset(token)
        if taken_at and (held := time.perf_counter() - taken_at) > LONG_SECONDS:
            log.warning("The write lock was held for %d ms by %s", held * 1000, _holder())


def is_held() -> bool:
    """By this thread."""
    return _changes.get(None) is not None


def mark_changed() -> None:
    """Inside `write_lock`: tell open pages that there is something new to show."""
    _changes.get().append(True)


def queue_writes(connection: BaseDatabaseWrapper, **_: object) -> None:
    """For each new connection: what is written without `write_lock` waits its turn too."""
    if connection.vendor == "sqlite" and _in_turn not in connection.execute_wrappers:
        connection.execute_wrappers.insert(0, _in_turn)


def _in_turn(execute: Callable[..., Any], sql: str, *args: Any) -> Any:
    if not sql.startswith(_WRITES):
        return execute(sql, *args)
    with _turn():
        return execute(sql, *args)


@contextmanager
def _turn() -> Iterator[None]:
    """SQLite has no queue. A writer that finds it busy sleeps and tries again, so a worker can
    overtake a request without end. Writers therefore wait on a file, and the system wakes them.
    """
    is_writing = _has_turn.get() or connection.in_atomic_block
    if is_writing or connection.vendor != "sqlite" or connection.is_in_memory_db():  # type: ignore[attr-defined]
        yield
        return
    file = os.open(f"{connection.settings_dict['NAME']}-turn", os.O_CREAT | os.O_RDONLY, 0o644)
    token = _has_turn.set(True)
    try:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield
    finally:
        _has_turn.reset(token)
        os.close(file)


def _holder() -> str:
    """The last few of our functions on the way to the lock."""
    root = Path(__file__).parents[1]
    frames = [(Path(frame.filename), frame.name) for frame in traceback.extract_stack()[:-2]]
    ours = [f"{path.stem}.{name}" for path, name in frames if path.is_relative_to(root)]
    return " > ".join(ours[-3:]) or "a script"
