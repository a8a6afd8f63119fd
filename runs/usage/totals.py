"""A month's estimated spending, by day, person, effort and outcome."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from django.db.models import Count, F, Q, Sum
from django.utils import timezone

from runs.core import spending
from runs.models import Batch, Run

# Every time zone's day starts on a quarter of an hour.
QUARTER_HOUR = 15 * 60 * 10**6


@dataclass
class Total:
    runs: int = 0
    cost: Decimal = Decimal(0)


def _totals() -> defaultdict[Any, Total]:
    return defaultdict(Total)


@dataclass
class Usage:
    """`whole` is what counts towards the limits: `sent`, `queued` and `source_checks` together.
    Days and people add up to it, and efforts and outcomes to `sent`."""

    days: dict[date, Total]
    whole: Total = field(default_factory=Total)
    sent: Total = field(default_factory=Total)
    queued: Total = field(default_factory=Total)
    source_checks: Total = field(default_factory=Total)
    people: defaultdict[int | None, Total] = field(default_factory=_totals)
    efforts: defaultdict[str, Total] = field(default_factory=_totals)
    outcomes: defaultdict[str, Total] = field(default_factory=_totals)


def of(month: date) -> Usage:
    length = (spending.next_month(month) - month).days
    usage = Usage({month + timedelta(days=day): Total() for day in range(length)})
    # A run counts as one once Seltz has it. Until then it only reserves its cost.
    runs = spending.runs_in(month).filter(Q(seltz_id__isnull=False) | Q(cost__gt=0)).order_by()
    sums = Count("seltz_id"), Sum("cost")
    quarters = runs.annotate(quarter=F("id") / QUARTER_HOUR).values_list("quarter")
    for quarter, sent, cost in quarters.annotate(*sums):
        day = timezone.localdate(Run.time_of(quarter * QUARTER_HOUR))
        _add(sent, cost, usage.days[day])
    kinds = runs.values_list("owner", "effort", "status", "stop_reason")
    for owner, effort, status, reason, sent, cost, count in kinds.annotate(*sums, Count("id")):
        _add(sent, cost, usage.whole, usage.people[owner])
        if sent:
            outcome = Run(status=status, stop_reason=reason).outcome
            _add(sent, cost, usage.sent, usage.efforts[effort], usage.outcomes[outcome])
        else:
            _add(count, cost, usage.queued)
    if month == spending.this_month():
        today = usage.days[timezone.localdate()]
        batches = Batch.objects.filter(reserved__gt=0).values_list("owner", "reserved")
        for owner, cost in (*batches, *spending.reserved_for_checks().items()):
            _add(0, cost, today, usage.whole, usage.people[owner], usage.queued)
    pages = spending.pages_in(month).values_list("asked_by", "asked_at").annotate(Sum("cost"))
    for person, asked_at, cost in pages:
        day = timezone.localdate(asked_at)
        _add(0, cost, usage.days[day], usage.whole, usage.people[person], usage.source_checks)
    return usage


def _add(runs: int, cost: Decimal, *totals: Total) -> None:
    for total in totals:
        total.runs += runs
        total.cost += cost
