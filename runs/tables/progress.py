"""How far a batch has come. Each question is counted once, as Seltz would count it."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.db.models import Count, F, Q, Sum

from runs.core import guard, release, spending
from runs.models import AT_SELTZ, Batch, Status, StoredPage
from runs.tables.cells import FAILED
from runs.tables.questions import Filled

PRICE = F("cost") + F("check_reserved")


@dataclass(frozen=True, slots=True)
class Progress:
    batch: Batch
    done: int
    failed: int
    cancelled: int
    """After Seltz had started them, so they are billed."""
    under_way: int
    queued: int
    held: int
    not_sent: int
    skipped: int
    """For want of a value that an earlier question did not find."""
    cost: Decimal
    held_cost: Decimal
    is_preparing: bool

    @property
    def ended(self) -> int:
        return self.done + self.failed + self.cancelled

    @property
    def is_active(self) -> bool:
        return bool(self.is_preparing or self.under_way or self.queued or self.held)

    @property
    def shown(self) -> guard.Shown:
        """What resuming it would pay for."""
        return guard.price(self.held_cost)

    def __str__(self) -> str:
        parts = {
            "done": self.done,
            "failed": self.failed,
            "cancelled after starting": self.cancelled,
            "under way": self.under_way,
            "queued": self.queued,
            "held": self.held,
            "not sent": self.not_sent,
            "skipped": self.skipped,
        }
        return ", ".join(f"{count:,} {words}" for words, count in parts.items() if count)


def of(batch: Batch) -> Progress:
    counts = dict(batch.final_counts or _count(batch))
    cost = Decimal(counts.pop("cost")) + batch.reserved
    if batch.check_budgets:
        reserving = batch.runs.filter(status__in=Status.values, check_reserved__gt=0)
        cost += reserving.aggregate(sum=Sum("check_reserved", default=0))["sum"]
        cost += spending.total(StoredPage.objects.filter(run__batch=batch))
    counts["held_cost"] = Decimal(counts["held_cost"])
    is_preparing = not batch.final_counts and batch.slices.exists()
    return Progress(batch, **counts, cost=cost, is_preparing=is_preparing)


def resuming(batch: Batch) -> guard.Shown:
    """`Progress.shown` alone, which is quick enough to read under the write lock."""
    held = release.held(batch.runs.all())
    return guard.price(held.aggregate(sum=Sum(PRICE, default=0))["sum"])


def keep(batch: Batch) -> None:
    """Once it has ended its runs never change, so no page need count them again."""
    Batch.objects.filter(pk=batch.pk).update(final_counts=_count(batch))


def _count(batch: Batch) -> dict[str, Any]:
    is_queued, is_cancelled = Q(status=Status.QUEUED), Q(status=Status.CANCELLED)
    groups = {
        "done": Q(status=Status.COMPLETED),
        "failed": Q(status__in=FAILED),
        "cancelled": is_cancelled & ~Q(seltz_id=None),
        "under_way": Q(status__in=AT_SELTZ),
        "queued": is_queued & Q(held_because=""),
        "held": is_queued & ~Q(held_because=""),
        "not_sent": is_cancelled & Q(seltz_id=None),
    }
    totals = {
        "total": Sum("cost", default=0),
        "held_cost": Sum(PRICE, filter=groups["held"], default=0),
    }
    counts = batch.runs.aggregate(**totals, **{n: Count("id", filter=q) for n, q in groups.items()})
    unsent = batch.answers.filter(run=None).aggregate(
        all=Count("id"),
        waiting=Count("id", filter=Q(is_waiting=True)),
        skipped=Count("id", filter=Q(asked=Filled().digest)),
    )
    counts["queued"] += unsent["waiting"]
    counts["not_sent"] += unsent["all"] - unsent["waiting"] - unsent["skipped"]
    counts["skipped"] = unsent["skipped"]
    counts["cost"], counts["held_cost"] = str(counts.pop("total")), str(counts["held_cost"])
    return counts
