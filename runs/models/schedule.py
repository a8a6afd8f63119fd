from django.db import models
from django.urls import reverse

from runs.models.project import Work
from runs.models.run import Run, check_budget_field
from runs.models.table import Table
from runs.models.user import User


class Schedule(Work):
    """Repeats the question of `origin`, or refreshes `table`, in its owner's time zone."""

    origin = models.ForeignKey(Run, models.PROTECT, null=True, related_name="repeats")
    table = models.OneToOneField(Table, models.PROTECT, null=True)
    owner = models.ForeignKey(User, models.PROTECT)
    every = models.CharField(max_length=7)
    weekday = models.PositiveSmallIntegerField(default=0)
    day = models.PositiveSmallIntegerField(default=1)
    at = models.TimeField()
    check_budget = check_budget_field()

    only_changes = models.BooleanField(default=True)
    muted = models.JSONField(default=list, help_text="The columns or fields that never alert.")
    threshold = models.PositiveSmallIntegerField(
        default=10, help_text="How far a number must move, in per cent."
    )
    recipients = models.ManyToManyField(User, related_name="+")
    baselines = models.JSONField(
        default=dict, help_text="What a run's fields said before moves too small to tell."
    )

    next_day = models.DateField(help_text="The slot's local date, which fires at most once.")
    next_at = models.DateTimeField(db_index=True)
    paused_because = models.TextField(blank=True)
    failures = models.PositiveSmallIntegerField(default=0)

    class Meta:
        # So a double click cannot double the bill for ever after.
        constraints = [models.UniqueConstraint(fields=["origin", "owner"], name="repeat_once")]

    def __str__(self) -> str:
        return self.table.name if self.table else self.run.title

    def get_absolute_url(self) -> str:
        return reverse("schedule", args=[self.pk])

    @property
    def subject(self) -> Run | Table:
        """What it repeats, whose project it shares."""
        return self.table or self.run

    @property
    def run(self) -> Run:
        """The origin of one that has no table."""
        assert self.origin
        return self.origin


class Digest(models.Model):
    """What a scheduled refresh changed that is worth telling."""

    batch = models.OneToOneField("Batch", models.CASCADE, primary_key=True)
    last_row = models.BigIntegerField(default=0, help_text="The id that reading has reached.")
    changed_rows = models.PositiveIntegerField(default=0)
    changed_cells = models.PositiveIntegerField(default=0)
    rows = models.JSONField(default=list, help_text="The first of them, with their changes.")

    def __str__(self) -> str:
        cells, rows = self.changed_cells, self.changed_rows
        told = f"{cells:,} change{'s' * (cells != 1)} in {rows:,} row{'s' * (rows != 1)}"
        return told if cells else "No alerts"
