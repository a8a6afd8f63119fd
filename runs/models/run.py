from datetime import UTC, date, datetime, time, timedelta, tzinfo
from decimal import Decimal
from enum import StrEnum
from functools import cached_property

from django.db import models
from django.db.models import Q
from django.urls import reverse
from django.utils import timezone

from runs import exactjson
from runs.models.project import Project, Work
from runs.models.schema import Schema
from runs.models.user import User
from runs.seltz.envelope import Envelope, Output

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
ECHO = "\x01"  # Holds a place in JSON text, where a control character is otherwise escaped.
MICROSECOND = timedelta(microseconds=1)


class Status(models.TextChoices):
    """Seltz's five, and three of ours for a run that Seltz does not have."""

    QUEUED = "queued"
    PENDING = "pending"
    RUNNING = "running"
    COMPLETED = "completed"
    FAILED = "failed"
    CANCELLED = "cancelled"
    REJECTED = "rejected"
    UNCONFIRMED = "unconfirmed"


class OwnError(StrEnum):
    """Values of `Run.error_code` that come from us, not from Seltz."""

    INVALID_SCHEMA = "INVALID_SCHEMA"
    KEY_CHANGED = "KEY_CHANGED"
    UNKNOWN_STATUS = "UNKNOWN_STATUS"


class Hold(models.TextChoices):
    """Why a queued run is not sent until a person releases it."""

    RESTORED = "restored", "it was queued in a backup that has been restored"
    WAITED = "waited", "it has waited for more than a day"
    OWNER = "owner", "its owner may no longer start runs"


AT_SELTZ = (Status.PENDING, Status.RUNNING)
ACTIVE = (Status.QUEUED, *AT_SELTZ)
CUT_OFF = ("budget_reached", "timeout")


def check_budget_field() -> "models.DecimalField[Decimal, Decimal]":
    return models.DecimalField(
        max_digits=9,
        decimal_places=2,
        default=0,
        help_text="The most that checking a run's sources may cost when it ends. 0 for no check.",
    )


class Run(Work):
    """The narrow row that lists read. The long texts are in `Body`."""

    # The microsecond at which the run began. One index then serves the list's order, its
    # cursor, date filters and newest-first search, even for history that is imported late.
    # An auto field only because SQLite then stores the rows in its order. We always set it.
    id = models.BigAutoField(primary_key=True)
    owner = models.ForeignKey(User, models.PROTECT, null=True, db_index=False)
    title = models.CharField(max_length=200)
    has_own_title = models.BooleanField(default=False, help_text="Or else it is the question.")
    effort = models.CharField(max_length=40, blank=True)
    has_schema = models.BooleanField(default=False)
    cost = models.DecimalField("estimated cost", max_digits=9, decimal_places=2, default=0)
    check_budget = check_budget_field()
    check_reserved = models.DecimalField(
        max_digits=9, decimal_places=2, default=0, help_text="Until that check starts or is off."
    )
    unread_pages = models.PositiveIntegerField(
        null=True, help_text="The most that a table's check would fetch for it, once counted."
    )
    previous = models.ForeignKey("self", models.SET_NULL, null=True, related_name="reruns")
    batch = models.ForeignKey("Batch", models.PROTECT, null=True, related_name="runs")
    schedule = models.ForeignKey("Schedule", models.SET_NULL, null=True, related_name="runs")
    thread = models.BigIntegerField(null=True, help_text="The first run's id, once followed up.")
    to_announce = models.BooleanField(default=False)
    is_end_seen = models.BooleanField(default=False, help_text="By its owner, on its page.")
    from_api = models.BooleanField("started through the API", default=False)
    submission_key = models.CharField(max_length=64, null=True, unique=True)
    fingerprint = models.CharField(max_length=32)

    status = models.CharField(max_length=12, choices=Status, default=Status.QUEUED)
    stop_reason = models.CharField(max_length=40, blank=True)
    revision = models.PositiveIntegerField(default=0)

    seltz_id = models.CharField("Seltz id", max_length=255, null=True, unique=True)
    key_digest = models.CharField(max_length=16, blank=True, help_text="Of the key that found it.")
    accepted_at = models.DateTimeField(null=True, db_index=True)
    started_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)

    size = models.PositiveIntegerField(null=True, help_text="Of Seltz's envelope, in bytes.")

    cancel_asked_at = models.DateTimeField(null=True)
    cancel_due_at = models.DateTimeField(null=True)
    cancelled_by = models.ForeignKey(
        User, models.PROTECT, null=True, db_index=False, related_name="+"
    )

    held_because = models.CharField(max_length=10, choices=Hold, blank=True)
    released_at = models.DateTimeField(null=True)
    released_by = models.ForeignKey(
        User, models.PROTECT, null=True, db_index=False, related_name="+"
    )
    downtime = models.ForeignKey(
        "Downtime", models.SET_NULL, null=True, db_index=False, related_name="runs"
    )

    due_at = models.DateTimeField(default=EPOCH)
    tries = models.PositiveSmallIntegerField(default=0)
    failures = models.PositiveIntegerField(default=0)
    error_code = models.CharField(max_length=100, blank=True)
    error_message = models.TextField(blank=True)
    request_id = models.CharField(max_length=200, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["id"], condition=Q(to_announce=True), name="run_to_announce"),
            models.Index(fields=["status"], condition=Q(check_reserved__gt=0), name="run_to_check"),
            models.Index(
                fields=["status", "batch"],
                condition=Q(unread_pages__isnull=True, batch__isnull=False),
                name="run_to_count",
            ),
            models.Index(fields=["status", "batch", "id"], name="run_by_status"),
            models.Index(
                fields=["status", "held_because", "batch", "id"],
                condition=Q(status="queued", held_because="", downtime=None),
                name="run_to_send",
            ),
            models.Index(
                fields=["downtime", "id"],
                condition=Q(downtime__isnull=False),
                name="run_by_downtime",
            ),
            models.Index(
                fields=["status", "fingerprint", "id"],
                condition=Q(downtime__isnull=False),
                name="run_possibly_sent",
            ),
            models.Index(fields=["id"], condition=Q(batch=None), name="run_in_list"),
            models.Index(fields=["owner", "id"], name="run_by_owner"),
            models.Index(fields=["project", "id"], name="run_by_project"),
            models.Index(
                fields=["fingerprint"], condition=Q(project__isnull=False), name="run_by_question"
            ),
            models.Index(
                fields=["thread"], condition=Q(thread__isnull=False), name="run_by_thread"
            ),
            models.Index(
                fields=["cancel_due_at"],
                condition=Q(cancel_due_at__isnull=False),
                name="run_to_cancel",
            ),
        ]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("run", args=[self.id])

    def current_project(self) -> Project | None:
        """A row's run goes by its table, which moves ahead of it."""
        return self.batch.table.current_project() if self.batch else super().current_project()

    def predecessor(self) -> "Run | None":
        """The nearest run with a result that this one repeats."""
        earlier = self.previous
        while earlier and earlier.status != Status.COMPLETED:
            earlier = earlier.previous
        return earlier if earlier and self.may_refer_to(earlier) else None

    @staticmethod
    def id_at(moment: datetime) -> int:
        return (moment - EPOCH) // MICROSECOND

    @staticmethod
    def first_id_on(day: date, zone: tzinfo | None = None) -> int:
        return Run.id_at(datetime.combine(day, time.min, zone or timezone.get_default_timezone()))

    @staticmethod
    def title_for(query: str) -> str:
        line = " ".join(query.split()) or "(no question)"
        return line if len(line) <= 200 else f"{line[:199]}…"

    @staticmethod
    def time_of(run_id: int) -> datetime:
        return EPOCH + run_id * MICROSECOND

    @property
    def created_at(self) -> datetime:
        return self.time_of(self.id)

    @property
    def own_title(self) -> str:
        return self.title if self.has_own_title else ""

    @property
    def heading(self) -> str:
        """What stands above its result when that leaves the team."""
        return self.own_title or self.body.query

    @property
    def scope(self) -> str:
        """Within it, a cited page is fetched and paid for once."""
        return f"batch {self.batch_id}" if self.batch_id else f"run {self.id}"

    @property
    def is_active(self) -> bool:
        return self.status in ACTIVE

    @property
    def is_held(self) -> bool:
        return self.status == Status.QUEUED and bool(self.held_because)

    @property
    def is_cancelling(self) -> bool:
        return self.is_active and self.cancel_asked_at is not None

    @property
    def is_partial(self) -> bool:
        return self.status == Status.COMPLETED and self.stop_reason in CUT_OFF

    @property
    def outcome(self) -> str:
        """Its status as people are told it."""
        if self.is_cancelling:
            return "cancelling"
        return "held" if self.is_held else "partial" if self.is_partial else self.status


class Body(models.Model):
    """Text, not JSON columns: PostgreSQL's `jsonb` reorders keys, and floats lose digits."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True)
    query = models.TextField()
    schema = models.ForeignKey(Schema, models.PROTECT, null=True, db_index=False, related_name="+")
    echoed_schema = models.ForeignKey(
        Schema, models.PROTECT, null=True, db_index=False, related_name="+"
    )
    reply = models.TextField(
        blank=True, help_text="Seltz's envelope, without its echo of the schema."
    )
    # The id that an API request named. A retry is compared with it, since the run may have moved.
    asked_project = models.BigIntegerField(null=True)

    def __str__(self) -> str:
        return Run.title_for(self.query)

    @property
    def output_schema(self) -> str:
        return self.schema.text if self.schema else ""

    @property
    def envelope(self) -> str:
        return (
            self.reply.replace(ECHO, self.echoed_schema.text) if self.echoed_schema else self.reply
        )

    @staticmethod
    def store(run_id: int, envelope: Envelope) -> int:
        """Returns the size of the whole envelope."""
        data, echo = envelope.data, None
        if isinstance(request := data.get("request"), dict) and request.get("output_schema"):
            echo = Schema.of(exactjson.dumps(request["output_schema"]))
            data = data | {"request": request | {"output_schema": exactjson.Raw(ECHO)}}
        reply = exactjson.dumps(data)
        Body.objects.filter(pk=run_id).update(reply=reply, echoed_schema=echo)
        return len(reply.encode()) + (len(echo.text.encode()) if echo else 0)

    @cached_property
    def _parsed(self) -> Envelope | None:
        return (
            Envelope.read(exactjson.loads(self.reply.replace(ECHO, "null"))) if self.reply else None
        )

    @cached_property
    def output(self) -> Output:
        return self._parsed.output if self._parsed else Output("", "", [], {})

    @property
    def effort_that_ran(self) -> str:
        return self._parsed.effort if self._parsed else ""
