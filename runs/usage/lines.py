"""What makes up a figure, newest run first.

A run's line includes its source checks. One that someone else asked for, or that was made on a
later day, has a line of its own, so that the lines add up by person and by day too.
"""

import heapq
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Any

from django.db.models import Sum, Value
from django.utils import timezone

from runs.usage.charges import Charges, Part, cents

PAGE_SIZE = 100


@dataclass(slots=True)
class Line:
    day: date
    person: int | None
    project: int | None
    table: int | None
    table_name: str | None
    run: int | None = None
    title: str = ""
    effort: str = ""
    outcome: str = ""
    amounts: dict[Part, Decimal] = field(default_factory=dict)

    @property
    def cost(self) -> Decimal:
        return sum(self.amounts.values(), Decimal(0))


def every(charges: list[Charges]) -> Iterator[Line]:
    yield from _of_batches(charges)
    yield from _of_runs(charges)


def page(charges: list[Charges], before: int | None) -> tuple[list[Line], int | None]:
    """The lines of the newest runs before that one, and where the next page starts."""
    lines = [] if before else list(_of_batches(charges))
    charges = [each for each in charges if each.run is not None]
    if before:
        charges = _with_runs(charges, "lt", before)
    found = set[int]()
    for each in charges:
        ids = each.rows.values_list(f"{each.run}id", flat=True).order_by(f"-{each.run}id")
        found.update(ids.distinct()[: PAGE_SIZE + 1])
    last = heapq.nlargest(PAGE_SIZE, found)[-1] if len(found) > PAGE_SIZE else None
    return [*lines, *_of_runs(_with_runs(charges, "gte", last) if last else charges)], last


def _with_runs(charges: list[Charges], lookup: str, run_id: int) -> list[Charges]:
    return [c.where(c.rows.filter(**{f"{c.run}id__{lookup}": run_id})) for c in charges]


def _of_batches(charges: list[Charges]) -> Iterator[Line]:
    for each in (each for each in charges if each.run is None):
        rows = each.rows.values_list(each.person, each.project, "table", "table__name", each.amount)
        for person, project, table, name, amount in rows.order_by("-id"):
            today = timezone.localdate()
            yield Line(today, person, project, table, name, amounts={each.part: amount})


def _of_runs(charges: list[Charges]) -> Iterator[Line]:
    streams = [_read(each) for each in charges if each.run is not None]
    merged = heapq.merge(*streams, key=lambda line: -(line.run or 0))
    for _, of_run in itertools.groupby(merged, lambda line: line.run):
        lines = dict[tuple[date, int | None], Line]()
        for line in of_run:
            if (first := lines.setdefault((line.day, line.person), line)) is not line:
                for part, amount in line.amounts.items():
                    first.amounts[part] = first.amounts.get(part, 0) + amount
        yield from lines.values()


def _read(each: Charges) -> Iterator[Line]:
    of_run = ("batch__table", "batch__table__name", "id", "title", "effort")
    names = (each.person, each.project, *(f"{each.run}{name}" for name in of_run))
    rows: Any = each.rows.order_by(f"-{each.run}id")
    if each.part == Part.CHECKS:  # A check's pages share their moment.
        rows = rows.values_list(each.time, *names, each.outcome).annotate(Sum(each.amount))
    else:
        rows = rows.values_list(each.time or Value(""), *names, each.outcome, each.amount)
    for time, *facts, amount in rows.iterator(1000):
        line = Line(each.day_of(time or None), *facts)
        line.amounts[each.part] = cents(amount)
        yield line
