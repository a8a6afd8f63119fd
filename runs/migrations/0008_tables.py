import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0007_page_retries"),
    ]

    operations = [
        migrations.CreateModel(
            name="Column",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.PositiveSmallIntegerField()),
                ("name", models.CharField(max_length=200)),
                ("position", models.PositiveSmallIntegerField()),
                ("is_name", models.BooleanField(default=False)),
                ("is_hidden", models.BooleanField(default=False)),
                (
                    "question_key",
                    models.PositiveSmallIntegerField(
                        help_text="None for an input column.", null=True
                    ),
                ),
                (
                    "path",
                    models.JSONField(
                        help_text="Its field's keys, without indexes. None for the report.",
                        null=True,
                    ),
                ),
            ],
            options={
                "ordering": ["-is_name", "position"],
            },
        ),
        migrations.CreateModel(
            name="Row",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("inputs", models.JSONField(default=dict, help_text="Text, by column key.")),
                (
                    "typed",
                    models.JSONField(
                        default=dict, help_text="A workbook's numbers and formats, by column key."
                    ),
                ),
                ("first_name_key", models.TextField(blank=True)),
                ("removed_at", models.DateTimeField(null=True)),
                ("revision", models.PositiveIntegerField(default=0)),
                (
                    "is_outdated",
                    models.BooleanField(default=True, help_text="Until its cells are built again."),
                ),
                ("name_key", models.TextField(blank=True)),
                ("needs_review", models.BooleanField(default=False)),
                ("is_empty", models.BooleanField(default=False)),
                ("is_stale", models.BooleanField(default=False)),
                ("is_failed", models.BooleanField(default=False)),
                ("is_changed", models.BooleanField(default=False)),
            ],
        ),
        migrations.CreateModel(
            name="Schema",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("text", models.TextField()),
            ],
        ),
        migrations.AddField(
            model_name="batch",
            name="is_trial",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="batch",
            name="kind",
            field=models.CharField(
                choices=[
                    ("first", "First rows"),
                    ("question", "New question"),
                    ("rows", "New rows"),
                    ("fill", "Filling in"),
                    ("refresh", "Refresh"),
                    ("search", "Finding more"),
                    ("check", "Source check"),
                ],
                default="first",
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="batch",
            name="reserved",
            field=models.DecimalField(
                decimal_places=2,
                default=0,
                help_text="Quoted, and not yet turned into runs.",
                max_digits=9,
            ),
        ),
        migrations.AddField(
            model_name="batch",
            name="stopped_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="batch",
            name="stopped_by",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.RenameField("body", "envelope", "reply"),
        migrations.AlterField(
            model_name="body",
            name="reply",
            field=models.TextField(
                blank=True, help_text="Seltz's envelope, without its echo of the schema."
            ),
        ),
        migrations.AddField(
            model_name="review",
            name="is_disputed",
            field=models.BooleanField(
                default=False, help_text="Made of another value than Seltz's latest."
            ),
        ),
        migrations.AlterField(
            model_name="review",
            name="at",
            field=models.DateTimeField(default=django.utils.timezone.now),
        ),
        migrations.CreateModel(
            name="Answer",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("question_key", models.PositiveSmallIntegerField()),
                (
                    "record",
                    models.JSONField(
                        help_text="The keys of its record, if the run lists many.", null=True
                    ),
                ),
                (
                    "asked",
                    models.CharField(
                        blank=True, help_text="A digest of the filled question.", max_length=32
                    ),
                ),
                (
                    "is_waiting",
                    models.BooleanField(default=False, help_text="For its run, which is paid for."),
                ),
                (
                    "has_inherited",
                    models.BooleanField(default=False, help_text="The reviews of the one before."),
                ),
                (
                    "batch",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="answers",
                        to="runs.batch",
                    ),
                ),
                (
                    "run",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="answers",
                        to="runs.run",
                    ),
                ),
                (
                    "row",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="answers",
                        to="runs.row",
                    ),
                ),
            ],
            options={
                "ordering": ["id"],
            },
        ),
        migrations.CreateModel(
            name="Cell",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "answered_at",
                    models.DateTimeField(help_text="Last, even if nothing was found.", null=True),
                ),
                ("is_empty", models.BooleanField()),
                ("number", models.FloatField(null=True)),
                ("sort_text", models.CharField(max_length=80)),
                (
                    "states",
                    models.CharField(
                        help_text="Any of review, stale, failed and changed.", max_length=40
                    ),
                ),
                (
                    "status",
                    models.CharField(
                        help_text="Empty once its question is answered.", max_length=200
                    ),
                ),
                ("text", models.TextField()),
                (
                    "previous",
                    models.TextField(help_text="Its text before the last answer changed it."),
                ),
                ("values", models.JSONField(help_text="What the grid draws of each.")),
                (
                    "answer",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.SET_NULL,
                        to="runs.answer",
                    ),
                ),
                (
                    "column",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="cells",
                        to="runs.column",
                    ),
                ),
                (
                    "row",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="cells",
                        to="runs.row",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="body",
            name="echoed_schema",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="runs.schema",
            ),
        ),
        migrations.AddField(
            model_name="body",
            name="schema",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="runs.schema",
            ),
        ),
        migrations.CreateModel(
            name="Slice",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                (
                    "number",
                    models.PositiveIntegerField(
                        help_text="Lowest first, so that batches take turns."
                    ),
                ),
                ("items", models.JSONField()),
                (
                    "batch",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="slices",
                        to="runs.batch",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Table",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=200)),
                ("created_at", models.DateTimeField(auto_now_add=True)),
                (
                    "revision",
                    models.PositiveIntegerField(
                        default=0, help_text="Rises with all that its page shows."
                    ),
                ),
                (
                    "version",
                    models.PositiveIntegerField(
                        default=0, help_text="Rises with all that a preview rests on."
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "source",
                    models.ForeignKey(
                        help_text="The list that it grew from.",
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="tables",
                        to="runs.run",
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="row",
            name="table",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="rows", to="runs.table"
            ),
        ),
        migrations.CreateModel(
            name="Question",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("key", models.PositiveSmallIntegerField()),
                ("template", models.TextField()),
                (
                    "bindings",
                    models.JSONField(
                        help_text="Each placeholder's column, whatever that is renamed to."
                    ),
                ),
                ("effort", models.CharField(blank=True, max_length=40)),
                (
                    "schema",
                    models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="runs.schema",
                    ),
                ),
                (
                    "table",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="questions",
                        to="runs.table",
                    ),
                ),
            ],
            options={
                "ordering": ["key"],
            },
        ),
        migrations.AddField(
            model_name="column",
            name="table",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="columns", to="runs.table"
            ),
        ),
        migrations.AddField(
            model_name="batch",
            name="table",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="batches",
                to="runs.table",
            ),
        ),
        migrations.AddIndex(
            model_name="cell",
            index=models.Index(
                fields=["column", "is_empty", "number", "sort_text", "row"], name="cell_order"
            ),
        ),
        migrations.AddConstraint(
            model_name="cell",
            constraint=models.UniqueConstraint(fields=("row", "column"), name="cell_once"),
        ),
        migrations.AddIndex(
            model_name="answer",
            index=models.Index(fields=["batch", "asked"], name="answer_by_batch"),
        ),
        migrations.AddIndex(
            model_name="answer",
            index=models.Index(
                condition=models.Q(("is_waiting", True)), fields=["batch"], name="answer_waiting"
            ),
        ),
        migrations.AddIndex(
            model_name="row",
            index=models.Index(
                condition=models.Q(("is_outdated", True)),
                fields=["table", "id"],
                name="row_outdated",
            ),
        ),
    ]
