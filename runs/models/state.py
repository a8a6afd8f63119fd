"""The few rows through which web and worker processes agree with each other."""

from django.conf import settings
from django.db import models

from runs.models.run import EPOCH
from runs.models.singleton import Singleton


class Revision(Singleton):
    """Rises with every change that a page could show."""

    number = models.BigIntegerField(default=0)


class Trouble(models.TextChoices):
    UNREACHABLE = "unreachable"
    KEY = "key"
    RATE = "rate"


class SeltzHealth(Singleton):
    """How Seltz has been answering, and the request budget of all workers together."""

    heartbeat_at = models.DateTimeField(null=True)
    checked_at = models.DateTimeField(null=True)
    is_sandbox = models.BooleanField(default=False)
    failures = models.PositiveIntegerField(default=0)
    trouble = models.CharField(max_length=12, choices=Trouble, blank=True)
    detail = models.TextField(blank=True)
    request_id = models.CharField(max_length=200, blank=True)
    out_of_credit_at = models.DateTimeField(null=True)
    # Creates can fail while the listing works, so they are counted apart.
    create_failures = models.PositiveIntegerField(default=0)
    create_failed_at = models.DateTimeField(default=EPOCH)
    database_identity = models.CharField(max_length=100, blank=True)

    next_request_at = models.DateTimeField(default=EPOCH)
    paused_until = models.DateTimeField(default=EPOCH)

    # The listing can fail on one odd run while all else works, so it backs off by itself.
    listing_failures = models.PositiveIntegerField(default=0)
    listing_paused_until = models.DateTimeField(default=EPOCH)

    # From the last look at the top of the listing: we hold every run newer than `synced_since`.
    synced_since = models.DateTimeField(null=True)
    synced_at = models.DateTimeField(default=EPOCH)
    top = models.JSONField(default=list, help_text="Its ten newest runs: each one's id and time.")

    rows_due_at = models.DateTimeField(default=EPOCH, help_text="When batches are next polled.")

    @property
    def uses_sandbox(self) -> bool:
        """Also with a key, if SELTZ_BASE_URL points at a sandbox."""
        return settings.SANDBOX or self.is_sandbox


class ImportState(Singleton):
    """Where the walk down Seltz's listing stands. Runs are named by Seltz's ids."""

    due_at = models.DateTimeField(default=EPOCH)
    cursor = models.TextField(blank=True)
    page_size = models.PositiveSmallIntegerField(default=100)
    began_at = models.DateTimeField(default=EPOCH)
    top_id = models.CharField(max_length=255, blank=True)
    skipped = models.BooleanField(default=False)
    imported_through_id = models.CharField(max_length=255, blank=True)
    next_through_id = models.CharField(max_length=255, blank=True)
    next_through_seen_at = models.DateTimeField(default=EPOCH)


class Lease(models.Model):
    """Keeps workers off a job: while one has it, and then until it is next due."""

    name = models.CharField(max_length=40, primary_key=True)
    until = models.DateTimeField(default=EPOCH)
