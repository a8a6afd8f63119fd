import json
import zlib
from typing import Any

from django.db import migrations, models


def pack(apps: Any, schema_editor: Any) -> None:
    slices = apps.get_model("runs", "Slice").objects
    for pk in list(slices.values_list("id", flat=True)):
        text = json.dumps(slices.get(pk=pk).items)
        slices.filter(pk=pk).update(packed=zlib.compress(text.encode(), 1))


class Migration(migrations.Migration):
    dependencies = [("runs", "0031_wakeups")]

    operations = [
        migrations.AddField(
            model_name="slice",
            name="packed",
            field=models.BinaryField(default=b"", help_text="Its items, as compressed JSON."),
            preserve_default=False,
        ),
        migrations.RunPython(pack, migrations.RunPython.noop),
        migrations.RemoveField(model_name="slice", name="items"),
    ]
