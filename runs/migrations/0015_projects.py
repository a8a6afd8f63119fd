import django.core.validators
import django.db.models.deletion
import django.db.models.functions.text
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0014_claims_and_follow_ups"),
    ]

    operations = [
        migrations.AddField(
            model_name="notification",
            name="run",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="runs.run",
            ),
        ),
        migrations.AddField(
            model_name="notification",
            name="table",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="runs.table",
            ),
        ),
        migrations.AddField(
            model_name="run",
            name="is_archived",
            field=models.BooleanField(
                default=False, help_text="Left out of lists.", verbose_name="archived"
            ),
        ),
        migrations.AddField(
            model_name="savedquestion",
            name="is_archived",
            field=models.BooleanField(
                default=False, help_text="Left out of lists.", verbose_name="archived"
            ),
        ),
        migrations.AddField(
            model_name="schedule",
            name="is_archived",
            field=models.BooleanField(
                default=False, help_text="Left out of lists.", verbose_name="archived"
            ),
        ),
        migrations.AddField(
            model_name="storedpage",
            name="run",
            field=models.ForeignKey(
                help_text="That bears its cost.",
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="pages",
                to="runs.run",
            ),
        ),
        migrations.AddField(
            model_name="table",
            name="is_archived",
            field=models.BooleanField(
                default=False, help_text="Left out of lists.", verbose_name="archived"
            ),
        ),
        migrations.CreateModel(
            name="Project",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("name", models.CharField(max_length=120)),
                (
                    "is_private",
                    models.BooleanField(
                        default=False,
                        help_text="Only its members and admins see it and its work.",
                        verbose_name="private",
                    ),
                ),
                (
                    "budget",
                    models.DecimalField(
                        blank=True,
                        decimal_places=2,
                        help_text="In dollars, for all its time. Leave it empty for none.",
                        max_digits=9,
                        null=True,
                        validators=[django.core.validators.MinValueValidator(0)],
                    ),
                ),
                ("is_archived", models.BooleanField(default=False, verbose_name="archived")),
                (
                    "members",
                    models.ManyToManyField(
                        blank=True, related_name="projects", to=settings.AUTH_USER_MODEL
                    ),
                ),
                (
                    "owner",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "ordering": [django.db.models.functions.text.Lower("name")],
            },
        ),
        migrations.AddField(
            model_name="run",
            name="project",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="runs.project",
            ),
        ),
        migrations.AddField(
            model_name="savedquestion",
            name="project",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="runs.project",
            ),
        ),
        migrations.AddField(
            model_name="schedule",
            name="project",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="runs.project",
            ),
        ),
        migrations.AddField(
            model_name="table",
            name="project",
            field=models.ForeignKey(
                blank=True,
                db_index=False,
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="+",
                to="runs.project",
            ),
        ),
        migrations.AddField(
            model_name="user",
            name="last_project",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to="runs.project",
            ),
        ),
        migrations.AddIndex(
            model_name="run",
            index=models.Index(fields=["project", "id"], name="run_by_project"),
        ),
    ]
