import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0021_sessions_name_our_backend"),
    ]

    operations = [
        migrations.CreateModel(
            name="RunDrawing",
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
                (
                    "version",
                    models.CharField(
                        db_index=True, help_text="Empty while outdated.", max_length=16
                    ),
                ),
                ("content", models.BinaryField()),
            ],
        ),
    ]
