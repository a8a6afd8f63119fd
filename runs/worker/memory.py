"""Parsed reports and pages hold reference cycles. Python looks for old ones so rarely that a
busy worker would grow by hundreds of megabytes first."""

import gc
import math
import time

EVERY_SECONDS = 0.5

_due_at = math.inf


def start_collecting() -> None:
    global _due_at
    gc.freeze()  # What is loaded by now stays, so a collection need not walk it.
    _due_at = 0


def collect_if_due() -> None:
    global _due_at
    if time.monotonic() > _due_at:
        _due_at = math.inf  # For the other threads.
        gc.collect()
        _due_at = time.monotonic() + EVERY_SECONDS
