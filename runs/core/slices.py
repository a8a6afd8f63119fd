"""Changing thousands of runs, with the write lock held for only a few at a time."""

import time
from collections.abc import Callable

from django.db import connection
from django.db.models import QuerySet

from runs.core.lock import write_lock
from runs.models import Run

SIZE = 250


def change(runs: QuerySet[Run], update: Callable[[QuerySet[Run]], int]) -> int:
    """Returns how many were updated. One that leaves `runs` meanwhile is passed over."""
    ids, count = sorted(runs.values_list("id", flat=True)), 0
    for at in range(0, len(ids), SIZE):
        part, began = ids[at : at + SIZE], time.monotonic()
        with write_lock():
            still = runs.filter(id__range=(part[0], part[-1])).values_list("id", flat=True)
            count += update(Run.objects.filter(pk__in=set(still) & set(part)))
        if part[-1] != ids[-1] and not connection.in_atomic_block:
            time.sleep(time.monotonic() - began)  # SQLite keeps no queue for those who wait.
    return count
