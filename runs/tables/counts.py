"""How many rows a table has in each state. It is kept up to date, so that no page counts them."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager

from django.db.models import QuerySet

from runs.models import Row, Table

STATES = {
    "review": ("Needs review", "needs_review"),
    "changed": ("Changed", "is_changed"),
    "empty": ("Empty", "is_empty"),
    "stale": ("Stale", "is_stale"),
    "failed": ("Failed", "is_failed"),
}
"""Each with its label, and its field of a row. Rows are also counted as `all` or `removed`."""


def of(rows: QuerySet[Row]) -> Counter[str]:
    counts, fields = Counter[str](), (field for _, field in STATES.values())
    for removed_at, *flags in rows.values_list("removed_at", *fields):
        states = (name for name, is_set in zip(STATES, flags, strict=True) if is_set)
        counts.update(["removed"] if removed_at else ["all", *states])
    return counts


def add(table_id: int, change: Counter[str]) -> None:
    """Inside `write_lock`."""
    if any(change.values()):
        table = Table.objects.filter(pk=table_id)
        counts = Counter(table.values_list("row_counts", flat=True).get())
        table.update(row_counts=counts + change)


@contextmanager
def following(table_id: int, row_ids: list[int]) -> Iterator[None]:
    """Inside `write_lock`, around whatever may change the states of these rows."""
    rows = Row.objects.filter(pk__in=row_ids)
    before = of(rows)
    yield
    (change := of(rows)).subtract(before)
    add(table_id, change)
