import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0011_links_to_tables"),
    ]

    operations = [
        migrations.CreateModel(
            name="Digest",
            fields=[
                (
                    "batch",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="runs.batch",
                    ),
                ),
                (
                    "last_row",
                    models.BigIntegerField(default=0, help_text="The id that reading has reached."),
                ),
                ("changed_rows", models.PositiveIntegerField(default=0)),
                ("changed_cells", models.PositiveIntegerField(default=0)),
                (
                    "rows",
                    models.JSONField(
                        default=list, help_text="The first of them, with their changes."
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="batch",
            name="schedule",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="batches",
                to="runs.schedule",
            ),
        ),
        migrations.AddField(
            model_name="batch",
            name="slot",
            field=models.DateField(
                help_text="The schedule's date that it was started for.", null=True
            ),
        ),
        migrations.AddField(
            model_name="schedule",
            name="baselines",
            field=models.JSONField(
                default=dict, help_text="What a run's fields said before moves too small to tell."
            ),
        ),
        migrations.AddField(
            model_name="schedule",
            name="muted",
            field=models.JSONField(
                default=list, help_text="The columns or fields that never alert."
            ),
        ),
        migrations.AddField(
            model_name="schedule",
            name="recipients",
            field=models.ManyToManyField(related_name="+", to=settings.AUTH_USER_MODEL),
        ),
        migrations.AddField(
            model_name="schedule",
            name="table",
            field=models.OneToOneField(
                null=True, on_delete=django.db.models.deletion.PROTECT, to="runs.table"
            ),
        ),
        migrations.AddField(
            model_name="schedule",
            name="threshold",
            field=models.PositiveSmallIntegerField(
                default=0, help_text="How far a number must move, in per cent."
            ),
        ),
        migrations.AlterField(
            model_name="schedule",
            name="origin",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="repeats",
                to="runs.run",
            ),
        ),
        # Those that exist got 0 above, and go on telling of every move.
        migrations.AlterField(
            model_name="schedule",
            name="threshold",
            field=models.PositiveSmallIntegerField(
                default=10, help_text="How far a number must move, in per cent."
            ),
        ),
    ]
