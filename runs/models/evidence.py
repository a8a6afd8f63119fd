from django.db import models
from django.urls import reverse
from django.utils import timezone

from runs.models.run import Run
from runs.models.user import User

# The seconds that Seltz gives a page at first, and then if that was too few.
FIRST_TIMEOUT = 5
LAST_TIMEOUT = 75


class StoredPage(models.Model):
    """A cited page as Seltz fetched it. One is kept for each run, or for each whole batch.

    Asking again for a page that failed adds a row, so that each charge keeps its date and person.
    """

    scope = models.CharField(max_length=30, help_text="See `Run.scope`.")
    url = models.CharField(max_length=2048)
    run = models.ForeignKey(
        Run, models.PROTECT, related_name="pages", db_index=False, help_text="That bears its cost."
    )
    asked_by = models.ForeignKey(User, models.PROTECT, db_index=False)
    asked_at = models.DateTimeField()
    cost = models.DecimalField(max_digits=9, decimal_places=2)
    lost_cost = models.DecimalField(
        max_digits=9, decimal_places=2, default=0, help_text="Of that, for replies that were lost."
    )
    due_at = models.DateTimeField(null=True, help_text="None once it is settled.")
    tries = models.PositiveSmallIntegerField(default=0)
    timeout = models.PositiveSmallIntegerField(default=FIRST_TIMEOUT)
    is_sent = models.BooleanField(default=False, help_text="Its last try may have been billed.")
    paused_until = models.DateTimeField(
        null=True, db_index=True, help_text="Seltz asked us to fetch no page before this."
    )
    fetched_at = models.DateTimeField(null=True)
    final_url = models.CharField(max_length=2048, blank=True, help_text="If it was redirected.")
    error = models.CharField(max_length=300, blank=True, help_text="Why it could not be read.")
    text = models.TextField(blank=True)  # Last, so that reading the rest never wades through it.

    class Meta:
        indexes = [
            # The address first, here and below: PostgreSQL takes a new scope for a small one,
            # and would read all of it.
            models.Index(fields=["url", "scope"], name="page_by_address"),
            models.Index(
                fields=["timeout", "asked_by", "scope", "due_at", "id"],
                condition=models.Q(due_at__isnull=False),
                name="page_in_line",
            ),
            # Costs are added up from these alone, without opening the rows and their long texts.
            models.Index(fields=["asked_at", "run", "asked_by", "cost"], name="page_by_time"),
            models.Index(fields=["run", "asked_at", "asked_by", "cost"], name="page_by_run"),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["url", "scope"], condition=models.Q(error=""), name="good_page_once"
            )
        ]

    def get_absolute_url(self) -> str:
        return reverse("stored_page", args=[self.pk])


class SkippedPage(models.Model):
    """One that a run was matched without. The run is matched again if anyone asks for it."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="skipped_pages")
    scope = models.CharField(max_length=30)
    url = models.CharField(max_length=2048)

    class Meta:
        indexes = [models.Index(fields=["url", "scope"], name="skipped_by_address")]


class Wakeup(models.Model):
    """Pages that concern too many checks to wake in one write. See `evidence.waking`."""

    page_ids = models.JSONField()
    last_skipped_id = models.BigIntegerField(
        null=True,
        help_text="Wake those that had skipped them by then. If empty, those that wait for them.",
    )


class Check(models.Model):
    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="source_check")
    scope = models.CharField(max_length=30)
    asked_at = models.DateTimeField(null=True, help_text="None once it is done.")
    asked_by_id = models.BigIntegerField(default=0, help_text="Only so that people take turns.")
    waits_for = models.ForeignKey(
        StoredPage,
        models.SET_NULL,
        null=True,
        db_index=False,
        related_name="+",
        help_text="One of its pages that is not in. When that is, the others are looked at.",
    )
    open_values = models.PositiveIntegerField(default=0, help_text="That need a person.")
    findings = models.JSONField(default=dict)
    titles = models.JSONField(default=dict, help_text="Of its pages, by their address.")

    class Meta:
        indexes = [
            models.Index(
                fields=["scope"], condition=models.Q(asked_at__isnull=False), name="check_under_way"
            ),
            models.Index(
                fields=["asked_by_id", "scope", "asked_at"],
                condition=models.Q(asked_at__isnull=False, waits_for__isnull=True),
                name="check_in_line",
            ),
            models.Index(
                fields=["waits_for"],
                condition=models.Q(waits_for__isnull=False),
                name="check_waiting",
            ),
        ]


class ClaimExcerpts(models.Model):
    """Apart from the findings, because they are large and only the claim's panel shows them."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="+")
    by_key = models.JSONField()


class Review(models.Model):
    """What a person said of one value or claim. None is ever changed."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="reviews")
    key = models.TextField()
    verdict = models.CharField(max_length=10, help_text="confirmed, wrong, reopened or note.")
    correction = models.TextField(blank=True, help_text="As it was typed.")
    correction_type = models.CharField(max_length=10, blank=True)
    source_url = models.CharField(max_length=2048, blank=True, help_text="Of the correction.")
    note = models.TextField(blank=True)
    by = models.ForeignKey(User, models.PROTECT)
    at = models.DateTimeField(default=timezone.now)
    is_disputed = models.BooleanField(
        default=False, help_text="Made of another value than Seltz's latest."
    )

    class Meta:
        ordering = ["id"]
