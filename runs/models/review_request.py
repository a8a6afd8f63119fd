from django.db import models
from django.db.models import Q

from runs.models.run import Run
from runs.models.table import Table
from runs.models.user import User


class ReviewRequest(models.Model):
    """One person asks another to look over a run or a table."""

    class State(models.TextChoices):
        OPEN = "open"
        DONE = "done"
        WITHDRAWN = "withdrawn"

    run = models.ForeignKey(Run, models.CASCADE, null=True, related_name="review_requests")
    table = models.ForeignKey(Table, models.CASCADE, null=True, related_name="review_requests")
    asked_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    reviewer = models.ForeignKey(User, models.PROTECT, related_name="+")
    note = models.TextField(blank=True)
    asked_at = models.DateTimeField(auto_now_add=True)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    reply = models.TextField(blank=True)
    closed_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["id"]
        constraints = [
            models.CheckConstraint(
                condition=Q(run=None) ^ Q(table=None), name="request_of_run_or_table"
            )
        ]

    def __str__(self) -> str:
        return f"Review of “{self.work}”"

    @property
    def work(self) -> Run | Table:
        work = self.run or self.table
        assert work
        return work
