from django.db import models

from runs.models.run import Run, Status


class Transition(models.Model):
    run = models.ForeignKey(Run, models.CASCADE, related_name="transitions", db_index=False)
    status = models.CharField(max_length=12, choices=Status)
    at = models.DateTimeField(help_text="By Seltz's clock, where Seltz gave a time.")
    seen_at = models.DateTimeField("recorded here", auto_now_add=True)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["run", "status"], name="status_once")]

    def __str__(self) -> str:
        return self.status
