from django.db import models
from django.db.models import Q
from django.urls import reverse

from runs.models.project import Work
from runs.models.run import Run, check_budget_field
from runs.models.schema import Schema
from runs.models.user import User


class Table(Work):
    """Rows of things, with input columns and researched ones. It lasts and grows."""

    name = models.CharField(max_length=200)
    owner = models.ForeignKey(User, models.PROTECT)
    source = models.ForeignKey(
        Run,
        models.PROTECT,
        null=True,
        related_name="tables",
        help_text="The list that it grew from.",
    )
    created_at = models.DateTimeField(auto_now_add=True)
    revision = models.PositiveIntegerField(
        default=0, help_text="Rises with all that its page shows."
    )
    version = models.PositiveIntegerField(
        default=0, help_text="Rises with all that a preview rests on."
    )
    row_counts = models.JSONField(default=dict, help_text="See `tables.counts`.")
    outdated_after = models.BigIntegerField(
        null=True, help_text="The rows after this id are still to be marked as outdated."
    )

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("table", args=[self.pk])


class Question(models.Model):
    """Asked of each row. Like a column, it goes by a `key` that it has before it is saved."""

    table = models.ForeignKey(Table, models.CASCADE, related_name="questions")
    key = models.PositiveSmallIntegerField()
    template = models.TextField()
    bindings = models.JSONField(help_text="Each placeholder's column, whatever that is renamed to.")
    schema = models.ForeignKey(Schema, models.PROTECT, null=True, db_index=False, related_name="+")
    effort = models.CharField(max_length=40, blank=True)
    check_budget = check_budget_field()

    class Meta:
        ordering = ["key"]

    def __str__(self) -> str:
        return Run.title_for(self.template)

    @property
    def output_schema(self) -> str:
        return self.schema.text if self.schema else ""


class Column(models.Model):
    table = models.ForeignKey(Table, models.CASCADE, related_name="columns")
    key = models.PositiveSmallIntegerField()
    name = models.CharField(max_length=200)
    position = models.PositiveSmallIntegerField()
    is_name = models.BooleanField(default=False)
    is_hidden = models.BooleanField(default=False)
    question_key = models.PositiveSmallIntegerField(
        null=True, help_text="None for an input column."
    )
    path = models.JSONField(
        null=True, help_text="Its field's keys, without indexes. None for the report."
    )

    class Meta:
        ordering = ["-is_name", "position"]

    def __str__(self) -> str:
        return self.name

    @property
    def is_input(self) -> bool:
        """A name that came from a list keeps its citation, but is never researched again."""
        return self.question_key is None or self.is_name

    @property
    def is_report(self) -> bool:
        return self.question_key is not None and self.path is None


class Row(models.Model):
    table = models.ForeignKey(Table, models.CASCADE, related_name="rows")
    inputs = models.JSONField(default=dict, help_text="Text, by column key.")
    typed = models.JSONField(
        default=dict, help_text="A workbook's numbers and formats, by column key."
    )
    first_name_key = models.TextField(blank=True)
    removed_at = models.DateTimeField(null=True)

    revision = models.PositiveIntegerField(default=0)
    is_outdated = models.BooleanField(default=True, help_text="Until its cells are built again.")

    # Built with its cells.
    name_key = models.TextField(blank=True)
    needs_review = models.BooleanField(default=False)
    is_empty = models.BooleanField(default=False)
    is_stale = models.BooleanField(default=False)
    is_failed = models.BooleanField(default=False)
    is_changed = models.BooleanField(default=False)

    class Meta:
        indexes = [
            models.Index(
                fields=["table", "id"], condition=Q(is_outdated=True), name="row_outdated"
            ),
            models.Index(fields=["table", "removed_at", "id"], name="row_in_order"),
        ]


class Answer(models.Model):
    """One asking of one question about one row. All are kept."""

    row = models.ForeignKey(Row, models.CASCADE, related_name="answers")
    question_key = models.PositiveSmallIntegerField()
    batch = models.ForeignKey(
        "Batch", models.PROTECT, null=True, related_name="answers", db_index=False
    )
    run = models.ForeignKey(Run, models.PROTECT, null=True, related_name="answers")
    record = models.JSONField(null=True, help_text="The keys of its record, if the run lists many.")
    asked = models.CharField(
        max_length=32, blank=True, help_text="A digest of the filled question."
    )
    is_waiting = models.BooleanField(default=False, help_text="For its run, which is paid for.")
    has_inherited = models.BooleanField(default=False, help_text="The reviews of the one before.")

    class Meta:
        ordering = ["id"]
        indexes = [
            models.Index(fields=["batch", "asked"], name="answer_by_batch"),
            models.Index(fields=["batch"], condition=Q(is_waiting=True), name="answer_waiting"),
        ]


class Cell(models.Model):
    """A row's current value in a column. It can be built again from answers and reviews."""

    row = models.ForeignKey(Row, models.CASCADE, related_name="cells", db_index=False)
    column = models.ForeignKey(Column, models.CASCADE, related_name="cells", db_index=False)
    answer = models.ForeignKey(Answer, models.SET_NULL, null=True, db_index=False)
    answered_at = models.DateTimeField(null=True, help_text="Last, even if nothing was found.")
    is_empty = models.BooleanField()
    number = models.FloatField(null=True)
    sort_text = models.CharField(max_length=80)
    is_long = models.BooleanField(null=True, help_text="True if `sort_text` lacks some of it.")
    states = models.CharField(max_length=40, help_text="Any of review, stale, failed and changed.")
    status = models.CharField(max_length=200, help_text="Empty once its question is answered.")
    text = models.TextField()
    previous = models.TextField(help_text="Its text before the last answer changed it.")
    values = models.JSONField(help_text="What the grid draws of each.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["row", "column"], name="cell_once")]
        indexes = [
            models.Index(
                fields=["column", "is_empty", "number", "sort_text", "row"], name="cell_order"
            ),
            models.Index(fields=["column"], condition=Q(is_long=True), name="cell_long"),
        ]


class RowDrawing(models.Model):
    """A row's cells as the grid shows them. See `tables.drawings`."""

    row = models.OneToOneField(Row, models.CASCADE, primary_key=True, related_name="+")
    stamp = models.CharField(max_length=16, db_index=True)
    packed = models.BinaryField()
