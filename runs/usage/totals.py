"""A month's estimated spending, by day, person, effort and outcome."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from django.db.models import Count, F, Sum
from django.utils import timezone

from runs.core import spending
from runs.models import Run

# Every time zone's day starts on a quarter of an hour.
QUARTER_HOUR = 15 * 60 * 10**6
SOURCE_CHECKS = "source checks"


@dataclass
class Total:
    runs: int = 0
    cost: Decimal = Decimal(0)


def _totals() -> defaultdict[Any, Total]:
    return defaultdict(Total)


@dataclass
class Usage:
    days: dict[date, Total]
    whole: Total = field(default_factory=Total)
    people: defaultdict[int | None, Total] = field(default_factory=_totals)
    efforts: defaultdict[str, Total] = field(default_factory=_totals)
    outcomes: defaultdict[str, Total] = field(default_factory=_totals)


def of(month: date) -> Usage:
    length = (spending.next_month(month) - month).days
    usage = Usage({month + timedelta(days=day): Total() for day in range(length)})
    runs, sums = spending.runs_in(month).order_by(), (Count("id"), Sum("cost"))
    quarters = runs.annotate(quarter=F("id") / QUARTER_HOUR).values_list("quarter")
    for quarter, count, cost in quarters.annotate(*sums):
        day = timezone.localdate(Run.time_of(quarter * QUARTER_HOUR))
        _add(count, cost, usage.days[day], usage.whole)
    kinds = runs.values_list("owner", "effort", "status", "stop_reason").annotate(*sums)
    for owner, effort, status, reason, count, cost in kinds:
        outcome = Run(status=status, stop_reason=reason).outcome
        _add(count, cost, usage.people[owner], usage.efforts[effort], usage.outcomes[outcome])
    pages = spending.pages_in(month).values_list("asked_by", "asked_at").annotate(Sum("cost"))
    for person, asked_at, cost in pages:
        day = timezone.localdate(asked_at)
        checks = usage.efforts[SOURCE_CHECKS], usage.outcomes[SOURCE_CHECKS]
        _add(0, cost, usage.days[day], usage.whole, usage.people[person], *checks)
    return usage


def _add(runs: int, cost: Decimal, *totals: Total) -> None:
    for total in totals:
        total.runs += runs
        total.cost += cost
