"""The rows that cost money. Figures, lists and exports all read them here, so they agree."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime
from decimal import Decimal
from enum import StrEnum
from typing import Any

from django.db.models import Case, F, Q, QuerySet, Sum, Value, When
from django.utils import timezone

from runs.core import permissions
from runs.models import CUT_OFF, Batch, Run, Status, StoredPage, User
from runs.research import efforts
from runs.research.run_list import ELSEWHERE
from runs.usage.selection import DAY, NO_PROJECT, Selection

PARTIAL = "partial"
CENT = Decimal("0.01")


class Part(StrEnum):
    RESEARCH = "research"
    CHECKS = "checks"
    RESERVED = "reserved"


@dataclass(frozen=True, slots=True)
class Charges:
    """Rows of one kind, and the names of the fields that say whose they are and what they cost."""

    part: Part
    rows: QuerySet[Any, Any]
    amount: str = "cost"
    person: str = "owner"
    project: str = "project"
    run: str | None = ""
    """What comes before a field of their run. None if they have no run yet."""
    time: str | None = "id"
    """None for money that is set aside, which counts today."""

    def bound(self, day: date) -> int | datetime:
        """What `time` is when that day begins."""
        first_id = Run.first_id_on(day)
        return first_id if self.time == "id" else Run.time_of(first_id)

    def day_of(self, time: int | datetime | None) -> date:
        return timezone.localdate(Run.time_of(time) if isinstance(time, int) else time)

    @property
    def outcome(self) -> Case:
        cut_off = {f"{self.run}status": Status.COMPLETED, f"{self.run}stop_reason__in": CUT_OFF}
        return Case(When(Q(**cut_off), then=Value(PARTIAL)), default=F(f"{self.run}status"))

    def where(self, rows: QuerySet[Any, Any]) -> "Charges":
        return replace(self, rows=rows)


def cents(amount: Decimal) -> Decimal:
    """SQLite adds in floating point."""
    return amount.quantize(CENT)


def seen_by(user: User, selection: Selection) -> list[Charges]:
    return [
        each.where(permissions.visible(user, each.rows, each.project)) for each in _of(selection)
    ]


def hidden_from(user: User, selection: Selection) -> Decimal:
    """All that an outsider learns of private projects: their sum over whole months.

    An amount that followed the filters would tell, by subtraction, who worked on which day.
    """
    if selection.project or not (hidden := permissions.hidden_projects(user)):
        return Decimal(0)
    sums = (
        each.rows.filter(**{f"{each.project}__in": hidden}).aggregate(sum=Sum(each.amount))["sum"]
        for each in _of(selection.whole_months)
    )
    return cents(sum(filter(None, sums), Decimal(0)))


def private_line(selection: Selection, hidden: Decimal) -> Decimal:
    """That sum is part of a total only if it is of the same selection."""
    return hidden if selection.is_whole_months and not selection.is_filtered else Decimal(0)


def _all() -> list[Charges]:
    runs, batches = Run.objects.all(), Batch.objects.filter(reserved__gt=0)
    pages = StoredPage.objects.filter(cost__gt=0)
    return [
        # A run counts as one once Seltz has it. Until then it only reserves its cost.
        Charges(Part.RESEARCH, runs.exclude(seltz_id=None)),
        Charges(Part.CHECKS, pages, "cost", "asked_by", "run__project", "run__", "asked_at"),
        Charges(Part.RESERVED, runs.filter(seltz_id=None, cost__gt=0)),
        Charges(Part.RESERVED, runs.filter(check_reserved__gt=0), "check_reserved", time=None),
        Charges(Part.RESERVED, batches, "reserved", project="table__project", run=None, time=None),
    ]


def _of(selection: Selection) -> Iterator[Charges]:
    since, until = selection.since, selection.until
    for each in _all():
        if selection.part not in ("", each.part):
            continue
        if each.part == Part.RESERVED and (selection.effort or selection.outcome):
            continue
        wanted = dict[str, object]()
        if each.time:
            wanted[f"{each.time}__gte"] = each.bound(since)
            wanted[f"{each.time}__lt"] = each.bound(until + DAY)
        elif not since <= timezone.localdate() <= until:
            continue
        if selection.project:
            wanted[each.project] = None if selection.project == NO_PROJECT else selection.project
        if selection.person:
            wanted[each.person] = None if selection.person == ELSEWHERE else selection.person
        if selection.effort:
            wanted[f"{each.run}effort__in"] = efforts.spellings(selection.effort)
        rows = each.rows.filter(**wanted).order_by()
        if selection.outcome:
            rows = rows.alias(ended_as=each.outcome).filter(ended_as=selection.outcome)
        yield each.where(rows)
