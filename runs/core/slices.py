"""Changing thousands of records, with the write lock held for only a few at a time."""

from collections.abc import Callable
from typing import TypeVar

from django.db.models import Model, QuerySet

from runs.core.lock import write_lock

SIZE = 250
M = TypeVar("M", bound=Model)


def change(records: QuerySet[M], update: Callable[[QuerySet[M]], int]) -> int:
    """Returns how many were updated. One that leaves `records` meanwhile is passed over."""
    keys = records.values_list("pk", flat=True)
    ids, count = sorted(keys), 0
    for at in range(0, len(ids), SIZE):
        part = ids[at : at + SIZE]
        with write_lock():
            still = set(keys.filter(pk__range=(part[0], part[-1]))) & set(part)
            count += update(records.model._default_manager.filter(pk__in=still))
    return count
