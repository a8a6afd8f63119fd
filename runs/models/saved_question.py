from django.db import models
from django.urls import reverse

from runs.models.project import Work
from runs.models.run import check_budget_field
from runs.models.user import User


class SavedQuestion(Work):
    """Runs and batches copy what they use, so editing this never changes them."""

    name = models.CharField(max_length=120)
    query = models.TextField()
    output_schema = models.TextField(blank=True)
    effort = models.CharField(max_length=40, blank=True)
    check_budget = check_budget_field()
    owner = models.ForeignKey(User, models.PROTECT)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("saved_question", args=[self.pk])
