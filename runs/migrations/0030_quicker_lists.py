from typing import Any

from django.db import migrations, models


def store_uncompressed(apps: Any, editor: Any) -> None:
    """Unpacking them would take most of the time of a snippet or a phrase."""
    if editor.connection.vendor == "postgresql":
        editor.execute(
            "ALTER TABLE runs_searchdocument"
            " ALTER text SET STORAGE EXTERNAL, ALTER words SET STORAGE EXTERNAL"
        )


class Migration(migrations.Migration):
    dependencies = [("runs", "0029_project_of_an_api_request")]

    operations = [
        migrations.AddIndex(
            model_name="run",
            index=models.Index(
                condition=models.Q(("batch", None)), fields=["id"], name="run_in_list"
            ),
        ),
        migrations.RunPython(store_uncompressed, migrations.RunPython.noop),
    ]
