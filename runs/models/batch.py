import json
import zlib
from decimal import Decimal
from typing import Any

from django.db import models
from django.urls import reverse

from runs.models.run import Run
from runs.models.table import Table
from runs.models.user import User


class BatchKind(models.TextChoices):
    FIRST = "first", "First rows"
    QUESTION = "question", "New question"
    ROWS = "rows", "New rows"
    FILL = "fill", "Filling in"
    REFRESH = "refresh", "Refresh"
    SEARCH = "search", "Finding more"
    CHECK = "check", "Source check"


class Batch(models.Model):
    """One paid action on a table: the unit of price, progress, stopping and fetched pages."""

    table = models.ForeignKey(Table, models.PROTECT, related_name="batches")
    kind = models.CharField(max_length=10, choices=BatchKind, default=BatchKind.FIRST)
    owner = models.ForeignKey(User, models.PROTECT)
    schedule = models.ForeignKey("Schedule", models.SET_NULL, null=True, related_name="batches")
    slot = models.DateField(null=True, help_text="The schedule's date that it was started for.")
    created_at = models.DateTimeField(auto_now_add=True)
    reserved = models.DecimalField(
        max_digits=9, decimal_places=2, default=0, help_text="Quoted, and not yet turned into runs."
    )
    check_budgets = models.JSONField(
        default=dict, help_text="What was quoted for each run's source check, by question key."
    )
    is_trial = models.BooleanField(default=False)
    to_announce = models.BooleanField(default=False)
    paused_until = models.DateTimeField(null=True, help_text="Set while Seltz is out of credit.")
    stopped_at = models.DateTimeField(null=True)
    stopped_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    released_by = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", help_text="Until none of it is held."
    )
    final_counts = models.JSONField(null=True, help_text="Of its runs, soon after it has ended.")
    has_lagging_runs = models.BooleanField(default=False, help_text="See `tables.catch_up`.")

    class Meta:
        verbose_name_plural = "batches"
        indexes = [
            models.Index(
                fields=["table"], condition=models.Q(has_lagging_runs=True), name="batch_lagging"
            )
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()} of {self.table}"

    def get_absolute_url(self) -> str:
        return reverse("batch", args=[self.pk])

    @property
    def scope(self) -> str:
        return Run(batch=self).scope

    def check_budget(self, question_key: int) -> Decimal:
        return Decimal(self.check_budgets.get(str(question_key), 0))


class Slice(models.Model):
    """A small part of what a batch asked for, until the worker has taken it in."""

    batch = models.ForeignKey(Batch, models.CASCADE, related_name="slices")
    number = models.PositiveIntegerField(help_text="Lowest first, so that batches take turns.")
    packed = models.BinaryField(help_text="Its items, as compressed JSON.")

    @staticmethod
    def pack(items: list[Any]) -> bytes:
        return zlib.compress(json.dumps(items).encode(), 1)

    @property
    def items(self) -> list[Any]:
        return list(json.loads(zlib.decompress(self.packed)))
