from typing import Any

from django.db import migrations, models


def keep_promise_of_old_links(apps: Any, editor: Any) -> None:
    apps.get_model("runs", "ShareLink").objects.update(shows_corrections=False)


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0003_plain_names"),
    ]

    operations = [
        migrations.AddField(
            model_name="review",
            name="correction_type",
            field=models.CharField(blank=True, max_length=10),
        ),
        migrations.AddField(
            model_name="review",
            name="source_url",
            field=models.CharField(blank=True, help_text="Of the correction.", max_length=2048),
        ),
        migrations.AddField(
            model_name="run",
            name="has_own_title",
            field=models.BooleanField(default=False, help_text="Or else it is the question."),
        ),
        migrations.AddField(
            model_name="sharelink",
            name="shows_corrections",
            field=models.BooleanField(
                default=True, help_text="Links made by version 0.1 promised to show none."
            ),
        ),
        migrations.AlterField(
            model_name="review",
            name="correction",
            field=models.TextField(blank=True, help_text="As it was typed."),
        ),
        migrations.AlterField(
            model_name="review",
            name="verdict",
            field=models.CharField(help_text="confirmed, wrong, reopened or note.", max_length=10),
        ),
        migrations.RunPython(keep_promise_of_old_links),
    ]
