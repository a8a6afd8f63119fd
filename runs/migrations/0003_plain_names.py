from django.db import migrations, models

RENAMED_FIELDS = [
    ("attempt", "horizon", "synced_since"),
    ("downtime", "horizon", "synced_since"),
    ("seltzhealth", "horizon", "synced_since"),
    ("seltzhealth", "horizon_seen_at", "synced_at"),
    ("importstate", "top", "top_id"),
    ("importstate", "floor", "imported_through_id"),
    ("importstate", "next_floor", "next_through_id"),
    ("importstate", "next_floor_seen_at", "next_through_seen_at"),
    ("delivery", "notice", "notification"),
]


class Migration(migrations.Migration):
    dependencies = [("runs", "0002_search")]
    operations = [
        migrations.RenameModel("Connection", "SeltzHealth"),
        migrations.RenameModel("Gap", "Downtime"),
        migrations.RenameModel("Notice", "Notification"),
        *(migrations.RenameField(*names) for names in RENAMED_FIELDS),
        migrations.AlterModelOptions("schedule", {}),
        migrations.AlterField(
            "notification",
            "user",
            models.ForeignKey(
                "runs.user", models.CASCADE, related_name="notifications", db_index=False
            ),
        ),
        migrations.AlterField(
            "transition", "seen_at", models.DateTimeField("recorded here", auto_now_add=True)
        ),
    ]
