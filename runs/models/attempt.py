from django.db import models

from runs.models.run import Run


class Attempt(models.Model):
    """A create that may have reached Seltz. It is written before the call, and while it
    exists neither its run nor any other with the same question is sent."""

    run = models.OneToOneField(Run, models.CASCADE)
    fingerprint = models.CharField(max_length=32, unique=True)
    ends_at = models.DateTimeField(help_text="When the call ended, or must have.")
    synced_since = models.DateTimeField(
        null=True, help_text="By Seltz's clock: no run from before this can be the one."
    )
    key_digest = models.CharField(max_length=16)
    unrelated_key_digest = models.CharField(
        max_length=16, blank=True, help_text="Of a later key, whose listing could not settle it."
    )


class Downtime(models.Model):
    """A time without ticks, in which another copy of this database may have sent runs."""

    synced_since = models.DateTimeField(null=True)
    noticed_at = models.DateTimeField(auto_now_add=True)
