from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("runs", "0009_batches_become_tables")]
    operations = [
        migrations.DeleteModel("BatchRow"),
        *(
            migrations.RemoveField("batch", name)
            for name in ("columns", "effort", "file_name", "output_schema", "query")
        ),
        migrations.RemoveField("body", "output_schema"),
        migrations.AlterField(
            "batch",
            "table",
            models.ForeignKey("runs.table", models.PROTECT, related_name="batches"),
        ),
    ]
