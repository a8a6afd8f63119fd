from django.db import models
from django.urls import reverse

from runs.models.run import Run
from runs.models.user import User


class Schedule(models.Model):
    """Asks the question of `origin` again and again, in its owner's time zone."""

    origin = models.ForeignKey(Run, models.PROTECT, related_name="repeats")
    owner = models.ForeignKey(User, models.PROTECT)
    every = models.CharField(max_length=7)
    weekday = models.PositiveSmallIntegerField(default=0)
    day = models.PositiveSmallIntegerField(default=1)
    at = models.TimeField()
    only_changes = models.BooleanField(default=True)

    next_day = models.DateField(help_text="The slot's local date, which fires at most once.")
    next_at = models.DateTimeField(db_index=True)
    paused_because = models.TextField(blank=True)
    failures = models.PositiveSmallIntegerField(default=0)

    class Meta:
        # So a double click cannot double the bill for ever after.
        constraints = [models.UniqueConstraint(fields=["origin", "owner"], name="repeat_once")]

    def __str__(self) -> str:
        return self.origin.title

    def get_absolute_url(self) -> str:
        return reverse("schedule", args=[self.pk])
