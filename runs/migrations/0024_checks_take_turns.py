import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0023_sizes_and_queue_indexes"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="storedpage",
            name="good_page_once",
        ),
        migrations.RemoveIndex(
            model_name="skippedpage",
            name="skipped_by_address",
        ),
        migrations.RemoveIndex(
            model_name="storedpage",
            name="page_by_address",
        ),
        migrations.AddField(
            model_name="check",
            name="asked_by_id",
            field=models.BigIntegerField(default=0, help_text="Only so that people take turns."),
        ),
        migrations.AddField(
            model_name="check",
            name="waits_for",
            field=models.ForeignKey(
                db_index=False,
                help_text="One of its pages that is not in. When that is, the others are looked at.",
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="runs.storedpage",
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="unread_pages",
            field=models.PositiveIntegerField(
                help_text="The most that a table's check would fetch for it, once counted.",
                null=True,
            ),
        ),
        migrations.AddField(
            model_name="storedpage",
            name="is_sent",
            field=models.BooleanField(
                default=False, help_text="Its last try may have been billed."
            ),
        ),
        migrations.AddField(
            model_name="storedpage",
            name="lost_cost",
            field=models.DecimalField(
                decimal_places=2,
                default=0,
                help_text="Of that, for replies that were lost.",
                max_digits=9,
            ),
        ),
        migrations.AddField(
            model_name="storedpage",
            name="timeout",
            field=models.PositiveSmallIntegerField(default=5),
        ),
        migrations.AlterField(
            model_name="check",
            name="asked_at",
            field=models.DateTimeField(help_text="None once it is done.", null=True),
        ),
        migrations.AlterField(
            model_name="check",
            name="scope",
            field=models.CharField(max_length=30),
        ),
        migrations.AlterField(
            model_name="storedpage",
            name="asked_by",
            field=models.ForeignKey(
                db_index=False,
                on_delete=django.db.models.deletion.PROTECT,
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AlterField(
            model_name="storedpage",
            name="due_at",
            field=models.DateTimeField(help_text="None once it is settled.", null=True),
        ),
        migrations.AddIndex(
            model_name="check",
            index=models.Index(
                condition=models.Q(("asked_at__isnull", False)),
                fields=["scope"],
                name="check_under_way",
            ),
        ),
        migrations.AddIndex(
            model_name="check",
            index=models.Index(
                condition=models.Q(("asked_at__isnull", False), ("waits_for__isnull", True)),
                fields=["asked_by_id", "scope", "asked_at"],
                name="check_in_line",
            ),
        ),
        migrations.AddIndex(
            model_name="check",
            index=models.Index(
                condition=models.Q(("waits_for__isnull", False)),
                fields=["waits_for"],
                name="check_waiting",
            ),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(
                condition=models.Q(("batch__isnull", False), ("unread_pages__isnull", True)),
                fields=["status", "batch"],
                name="run_to_count",
            ),
        ),
        migrations.AddIndex(
            model_name="skippedpage",
            index=models.Index(fields=["url", "scope"], name="skipped_by_address"),
        ),
        migrations.AddIndex(
            model_name="storedpage",
            index=models.Index(fields=["url", "scope"], name="page_by_address"),
        ),
        migrations.AddIndex(
            model_name="storedpage",
            index=models.Index(
                condition=models.Q(("due_at__isnull", False)),
                fields=["timeout", "asked_by", "scope", "due_at", "id"],
                name="page_in_line",
            ),
        ),
        migrations.AddConstraint(
            model_name="storedpage",
            constraint=models.UniqueConstraint(
                condition=models.Q(("error", "")), fields=("url", "scope"), name="good_page_once"
            ),
        ),
    ]
