import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0025_checks_under_way"),
    ]

    operations = [
        migrations.CreateModel(
            name="RowDrawing",
            fields=[
                (
                    "row",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="+",
                        serialize=False,
                        to="runs.row",
                    ),
                ),
                ("stamp", models.CharField(db_index=True, max_length=16)),
                ("packed", models.BinaryField()),
            ],
        ),
        migrations.AddField(
            model_name="batch",
            name="final_counts",
            field=models.JSONField(help_text="Of its runs, soon after it has ended.", null=True),
        ),
        migrations.AddField(
            model_name="cell",
            name="is_long",
            field=models.BooleanField(help_text="True if `sort_text` lacks some of it.", null=True),
        ),
        migrations.AddField(
            model_name="table",
            name="outdated_after",
            field=models.BigIntegerField(
                help_text="The rows after this id are still to be marked as outdated.", null=True
            ),
        ),
        migrations.AddField(
            model_name="table",
            name="row_counts",
            field=models.JSONField(default=dict, help_text="See `tables.counts`."),
        ),
        migrations.AddIndex(
            model_name="cell",
            index=models.Index(
                condition=models.Q(("is_long", True)), fields=["column"], name="cell_long"
            ),
        ),
        migrations.AddIndex(
            model_name="row",
            index=models.Index(fields=["table", "removed_at", "id"], name="row_in_order"),
        ),
    ]
