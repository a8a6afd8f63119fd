"""Several calls to Seltz at once, from one job.

A call's thread only waits for HTTP. The job's own thread does all reading and writing, so a job
needs one database connection however many calls it has under way.
"""

from collections.abc import Callable, Hashable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import Any, TypeVar

from django.conf import settings

from runs.seltz.client import Client
from runs.seltz.errors import SeltzError
from runs.sync import gateway

T = TypeVar("T")
Reply = Callable[[], T]
"""Returns what Seltz answered, or raises its error."""

LOOK_FOR_WORK_SECONDS = 0.25


class Calls:
    def __init__(self, threads: ThreadPoolExecutor) -> None:
        self._threads = threads
        self._under_way: dict[Future[Any], tuple[Hashable, Callable[[], object]]] = {}

    @property
    def keys(self) -> list[Any]:
        """What the calls under way are about."""
        return [key for key, _ in self._under_way.values()]

    def start(
        self,
        key: Hashable,
        request: Callable[[Client], T],
        record: Callable[[Reply[T]], object],
        is_listing: bool = False,
        is_slow: bool = False,
    ) -> None:
        """Call at once: the caller has waited for its turn."""
        future = self._threads.submit(request, gateway.client())

        def reply() -> T:
            return gateway.call(lambda _: future.result(), is_listing, is_slow)

        self._under_way[future] = key, lambda: record(reply)

    def collect(self, seconds: float | None) -> None:
        """Record the replies that are there, after waiting so long for the first."""
        done = wait(self._under_way, seconds, FIRST_COMPLETED).done
        for future in [future for future in self._under_way if future in done]:
            _, record = self._under_way.pop(future)
            with suppress(SeltzError):  # The gateway has reported it.
                record()

    def finish(self) -> None:
        """Even when recording one reply fails, the others are recorded."""
        try:
            while self._under_way:
                self.collect(None)
        finally:
            if self._under_way:
                self.finish()


def always() -> bool:
    return True


def overlap(
    start_next: Callable[[Calls], bool], goes_on: Callable[[], bool] = always, at_once: int = 0
) -> None:
    """Start calls until there are none to start and none under way. A slow one delays no other.

    However it ends, it first waits for the calls under way, and records their replies.
    """
    at_once = at_once or settings.SELTZ_CALLS_AT_ONCE
    with ThreadPoolExecutor(at_once, "call") as threads:
        calls = Calls(threads)
        try:
            while goes_on():
                started = False
                # Never more than there are threads: a create must begin when its attempt does.
                if len(calls.keys) < at_once:
                    with suppress(gateway.Paused):
                        started = start_next(calls)
                if not (started or calls.keys):
                    return
                calls.collect(0 if started else LOOK_FOR_WORK_SECONDS)
        finally:
            calls.finish()
