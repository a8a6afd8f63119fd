from typing import Any

from django.db import migrations
from django.utils import timezone


def carry_over(apps: Any, schema_editor: Any) -> None:
    pages, checks, slices = (
        apps.get_model("runs", name).objects for name in ("StoredPage", "Check", "Slice")
    )
    pages.filter(due_at__isnull=False, tries__gt=0).update(is_sent=True)
    # Matched again at no cost, they note which pages they lack, and so hear of a retry.
    failed = pages.exclude(error="").values("scope")
    lacking = checks.filter(scope__in=failed, open_values__gt=0, asked_at=None)
    lacking.update(asked_at=timezone.now())
    # A slice of a check held each run's pages, and now holds only the run.
    for pk in list(slices.filter(batch__kind="check").values_list("id", flat=True)):
        slices.filter(pk=pk).update(items=sorted(item[0] for item in slices.get(pk=pk).items))


class Migration(migrations.Migration):
    dependencies = [("runs", "0024_checks_take_turns")]
    operations = [migrations.RunPython(carry_over, migrations.RunPython.noop)]
