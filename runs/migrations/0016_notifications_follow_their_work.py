import re
from typing import Any

from django.db import migrations, models


def link_notifications(apps: Any, editor: Any) -> None:
    """So that those of work which is later made private are hidden with it."""
    notifications = apps.get_model("runs", "Notification").objects
    # Each kind of address: its model, and the ways from there to a run and to a table.
    kinds = {
        "runs": ("Run", "id", "batch__table"),
        "tables": ("Table", "source", "id"),
        "batches": ("Batch", "table__source", "table"),
        "schedules": ("Schedule", "origin", "table"),
        "recurring": ("Schedule", "origin", "table"),
    }
    for pk, path in list(notifications.filter(run=None, table=None).values_list("pk", "path")):
        if (found := re.match(r"/(\w+)/([0-9]{1,18})/", path)) and found[1] in kinds:
            model, *ways = kinds[found[1]]
            work = apps.get_model("runs", model).objects.filter(pk=found[2])
            for run, table in work.values_list(*ways):
                notifications.filter(pk=pk).update(run=run, table=table)


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0015_projects"),
    ]

    operations = [
        migrations.AddIndex(
            model_name="run",
            index=models.Index(
                condition=models.Q(("project__isnull", False)),
                fields=["fingerprint"],
                name="run_by_question",
            ),
        ),
        migrations.RunPython(link_notifications, migrations.RunPython.noop),
    ]
