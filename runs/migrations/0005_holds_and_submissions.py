import datetime
import hashlib
from typing import Any

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


def fill(apps: Any, editor: Any) -> None:
    runs = apps.get_model("runs", "Run").objects
    digest = hashlib.sha256(settings.SELTZ_API_KEY.encode()).hexdigest()[:16]
    runs.exclude(seltz_id=None).update(key_digest=digest)
    runs.filter(status="queued").update(downtime=apps.get_model("runs", "Downtime").objects.first())
    reason = "It reached a spending limit."  # Without the figures, which go out of date.
    paused = apps.get_model("runs", "Schedule").objects.filter(paused_because__startswith=reason)
    paused.update(paused_because=reason)


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0004_corrections_and_titles"),
    ]

    operations = [
        migrations.CreateModel(
            name="Submission",
            fields=[
                ("key", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("led_to", models.TextField()),
            ],
        ),
        migrations.RemoveField(
            model_name="batch",
            name="submission_key",
        ),
        migrations.RemoveField(
            model_name="downtime",
            name="last_run_id",
        ),
        migrations.AddField(
            model_name="attempt",
            name="unrelated_key_digest",
            field=models.CharField(
                blank=True,
                help_text="Of a later key, whose listing could not settle it.",
                max_length=16,
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="cancelled_by",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="downtime",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="runs",
                to="runs.downtime",
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="held_because",
            field=models.CharField(
                blank=True,
                choices=[
                    ("restored", "it was queued in a backup that has been restored"),
                    ("waited", "it has waited for more than a day"),
                    ("owner", "its owner may no longer start runs"),
                ],
                max_length=10,
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="is_end_seen",
            field=models.BooleanField(default=False, help_text="By its owner, on its page."),
        ),
        migrations.AddField(
            model_name="run",
            name="key_digest",
            field=models.CharField(
                blank=True, help_text="Of the key that found it.", max_length=16
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="released_at",
            field=models.DateTimeField(null=True),
        ),
        migrations.AddField(
            model_name="run",
            name="released_by",
            field=models.ForeignKey(
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="seltzhealth",
            name="create_failed_at",
            field=models.DateTimeField(
                default=datetime.datetime(1970, 1, 1, 0, 0, tzinfo=datetime.UTC)
            ),
        ),
        migrations.AddField(
            model_name="seltzhealth",
            name="create_failures",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.AddField(
            model_name="seltzhealth",
            name="database_identity",
            field=models.CharField(blank=True, max_length=100),
        ),
        migrations.AlterField(
            model_name="notification",
            name="path",
            field=models.TextField(),
        ),
        migrations.RunPython(fill),
    ]
