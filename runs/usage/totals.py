"""Estimated spending, by day, project, person, effort and outcome. The database does the adding."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import datetime
from decimal import Decimal
from typing import Any

from django.db import connection
from django.db.models import Count, Expression, IntegerField, Sum, Value
from django.db.models.expressions import RawSQL
from django.utils import timezone

from runs.models import User
from runs.research import efforts
from runs.usage import charges
from runs.usage.charges import Charges, Part
from runs.usage.selection import Selection


@dataclass
class Total:
    runs: int = 0
    cost: Decimal = Decimal(0)


def _totals() -> defaultdict[Any, Total]:
    return defaultdict(Total)


@dataclass
class Usage:
    """Parts, projects and people each add up to `whole`, less `private`. So do efforts and
    outcomes, less what is reserved."""

    hidden: Decimal
    """Of the private projects that the reader is not in, over whole months."""
    private: Decimal
    """As much of that as is in `whole`: all or nothing."""
    whole: Total
    parts: defaultdict[Part, Total] = field(default_factory=_totals)
    projects: defaultdict[int | None, Total] = field(default_factory=_totals)
    people: defaultdict[int | None, Total] = field(default_factory=_totals)
    efforts: defaultdict[str, Total] = field(default_factory=_totals)
    outcomes: defaultdict[str, Total] = field(default_factory=_totals)


def of(user: User, selection: Selection) -> Usage:
    hidden = charges.hidden_from(user, selection)
    private = charges.private_line(selection, hidden)
    usage = Usage(hidden, private, Total(0, private))
    for each in charges.seen_by(user, selection):
        kinds = () if each.part == Part.RESERVED else (f"{each.run}effort", each.outcome)
        for project, person, *kind, count, cost in _sums(each, each.project, each.person, *kinds):
            into = [usage.parts[each.part], usage.projects[project], usage.people[person]]
            if kind:
                into += usage.efforts[kind[0] or efforts.DEFAULT], usage.outcomes[kind[1]]
            _add(each, count, cost, usage.whole, *into)
    return usage


def by_period(user: User, selection: Selection) -> dict[Selection, Total]:
    periods = selection.periods()
    totals = [Total() for _ in periods]
    for each in charges.seen_by(user, selection):
        for number, count, cost in _sums(each, _period_number(each, periods)):
            _add(each, count, cost, totals[number])
    return dict(zip(periods, totals, strict=True))


def _sums(each: Charges, *by: str | Expression) -> list[tuple[Any, ...]]:
    found = each.rows.values_list(*by).annotate(count=Count("*"), sum=Sum(each.amount))
    return [row for row in found if row[-2]]  # Grouping by a constant gives a row even of nothing.


def _period_number(each: Charges, periods: list[Selection]) -> Expression:
    """A binary search in SQL. Days differ in length, and SQLite knows no time zones."""
    if not each.time:
        return Value(sum(period.until < timezone.localdate() for period in periods))
    column, bounds = f"{each.rows.model._meta.db_table}.{each.time}", list[object]()

    def search(low: int, high: int) -> str:
        if high - low == 1:
            return f"({low} + 0)"  # Alone, a number would name a column to group by.
        bound = each.bound(periods[middle := (low + high) // 2].since)
        is_time = isinstance(bound, datetime)
        bounds.append(connection.ops.adapt_datetimefield_value(bound) if is_time else bound)  # type: ignore[arg-type]
        return f"CASE WHEN {column} < %s THEN {search(low, middle)} ELSE {search(middle, high)} END"

    return RawSQL(search(0, len(periods)), bounds, IntegerField())


def _add(each: Charges, count: int, cost: Decimal, *totals: Total) -> None:
    cost = charges.cents(cost)
    for total in totals:
        total.runs += count if each.part == Part.RESEARCH else 0
        total.cost += cost
