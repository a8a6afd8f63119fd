from django.db import models
from django.urls import reverse

from runs.models.run import Run
from runs.models.user import User


class Batch(models.Model):
    owner = models.ForeignKey(User, models.PROTECT)
    query = models.TextField()
    output_schema = models.TextField(blank=True)
    effort = models.CharField(max_length=40, blank=True)
    file_name = models.CharField(max_length=255, blank=True)
    columns = models.JSONField()
    created_at = models.DateTimeField(auto_now_add=True)
    to_announce = models.BooleanField(default=False)
    paused_until = models.DateTimeField(null=True, help_text="Set while Seltz is out of credit.")

    class Meta:
        verbose_name_plural = "batches"

    def __str__(self) -> str:
        return Run.title_for(self.query)

    def get_absolute_url(self) -> str:
        return reverse("batch", args=[self.pk])

    @property
    def scope(self) -> str:
        return Run(batch=self).scope


class BatchRow(models.Model):
    batch = models.ForeignKey(Batch, models.CASCADE, related_name="rows", db_index=False)
    line = models.PositiveIntegerField(help_text="In the file.")
    cells = models.JSONField()
    question = models.TextField(blank=True, help_text="Empty if the row is incomplete.")
    problem = models.TextField(blank=True)
    run = models.ForeignKey(Run, models.PROTECT, null=True, help_text="Its latest.")

    class Meta:
        ordering = ["line"]
        constraints = [models.UniqueConstraint(fields=["batch", "line"], name="line_once")]
