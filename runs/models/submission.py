from django.db import models


class Submission(models.Model):
    """A form that has acted, so that a repeat of it does nothing new."""

    key = models.CharField(max_length=64, primary_key=True)
    led_to = models.TextField()
