"""Spares an idle dashboard most of the cost of its ticks."""

import time

from runs.background import jobs
from runs.models import Revision

QUIET_SECONDS = 5


class Watch:
    """While nothing happens, a tick reads one row, and looks for due jobs only now and then."""

    def __init__(self) -> None:
        self._revision = -1
        self._busy_at = self._looked_at = 0.0

    def due(self) -> list[str]:
        now, revision = time.monotonic(), Revision.load().number
        if revision != self._revision:
            self._revision, self._busy_at = revision, now
        if now - self._busy_at > QUIET_SECONDS > now - self._looked_at:
            return []
        self._looked_at, names = now, list(jobs.due())
        if names:
            self._busy_at = now
        return names
