"""Parsed reports and pages hold reference cycles. Python looks for old ones so rarely that a
busy worker would grow by tens of megabytes first."""

import gc
import time

EVERY_SECONDS = 3


class Collector:
    def __init__(self) -> None:
        gc.freeze()  # What is loaded by now stays, so a collection need not walk it.
        self._due_at = 0.0

    def collect_if_due(self) -> None:
        if (now := time.monotonic()) > self._due_at:
            self._due_at = now + EVERY_SECONDS
            gc.collect()
