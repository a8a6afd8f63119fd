from django.db import models

from runs.models.run import Run


class RunDrawing(models.Model):
    """A recent result as its page shows it, made ahead by the worker. It can be made again."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="+")
    version = models.CharField(max_length=16, db_index=True, help_text="Empty while outdated.")
    content = models.BinaryField()

    @staticmethod
    def outdate(run: Run) -> None:
        RunDrawing.objects.bulk_create(
            [RunDrawing(run=run, version="", content=b"")],
            update_conflicts=True,
            unique_fields=["run"],
            update_fields=["version"],
        )
