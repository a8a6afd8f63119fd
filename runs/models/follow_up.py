from django.db import models

from runs.models.run import Run


class FollowUp(models.Model):
    """What a person typed under a report. Its run's query has the background too."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="follow_up")
    parent = models.ForeignKey(Run, models.CASCADE, related_name="+")
    question = models.TextField()
    passage = models.TextField(blank=True, help_text="Of the parent's report, if one was selected.")
