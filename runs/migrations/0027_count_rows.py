"""Count each table's rows, mark its long cells, and have the worker draw every row."""

from typing import Any

from django.db import migrations
from django.db.models import Count, Q
from django.db.models.functions import Length
from django.db.models.lookups import GreaterThanOrEqual

STATES = {
    "review": "needs_review",
    "changed": "is_changed",
    "empty": "is_empty",
    "stale": "is_stale",
    "failed": "is_failed",
}


def fill(apps: Any, schema_editor: Any) -> None:
    is_kept = Q(removed_at=None)
    states = {name: Count("id", filter=is_kept & Q((flag, True))) for name, flag in STATES.items()}
    for table in apps.get_model("runs", "Table").objects.all():
        table.row_counts = table.rows.aggregate(
            all=Count("id", filter=is_kept), removed=Count("removed_at"), **states
        )
        table.save(update_fields=["row_counts"])
    is_long = GreaterThanOrEqual(Length("text"), 80) | GreaterThanOrEqual(Length("sort_text"), 80)
    apps.get_model("runs", "Cell").objects.filter(is_long).update(is_long=True)
    schema_editor.execute(
        "INSERT INTO runs_rowdrawing (row_id, stamp, packed) SELECT id, '', %s FROM runs_row", [b""]
    )


class Migration(migrations.Migration):
    dependencies = [("runs", "0026_drawings_and_counts")]
    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
