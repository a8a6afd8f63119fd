from typing import Any

import django.db.models.deletion
from django.db import migrations, models
from django.utils import timezone


def match_again(apps: Any, _: Any) -> None:
    """Stored pages now serve claims too, at no cost. A table's thousands would hold up new checks."""
    checks = apps.get_model("runs", "Check").objects.filter(asked_at=None, run__batch=None)
    checks.update(asked_at=timezone.now())


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0013_check_budgets"),
    ]

    operations = [
        migrations.CreateModel(
            name="ClaimExcerpts",
            fields=[
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="runs.run",
                    ),
                ),
                ("by_key", models.JSONField()),
            ],
        ),
        migrations.CreateModel(
            name="FollowUp",
            fields=[
                (
                    "run",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="follow_up",
                        serialize=False,
                        to="runs.run",
                    ),
                ),
                ("question", models.TextField()),
                (
                    "passage",
                    models.TextField(
                        blank=True, help_text="Of the parent's report, if one was selected."
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="check",
            name="titles",
            field=models.JSONField(default=dict, help_text="Of its pages, by their address."),
        ),
        migrations.AddField(
            model_name="run",
            name="thread",
            field=models.BigIntegerField(
                help_text="The first run's id, once followed up.", null=True
            ),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(
                condition=models.Q(("thread__isnull", False)),
                fields=["thread"],
                name="run_by_thread",
            ),
        ),
        migrations.AddField(
            model_name="followup",
            name="parent",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="+", to="runs.run"
            ),
        ),
        migrations.RunPython(match_again, migrations.RunPython.noop),
    ]
