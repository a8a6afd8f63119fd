from typing import Any

from django.contrib.auth import BACKEND_SESSION_KEY
from django.contrib.sessions.backends.db import SessionStore
from django.db import migrations


def keep_everyone_signed_in(apps: Any, editor: Any) -> None:
    store = SessionStore()
    for session in apps.get_model("sessions", "Session").objects.all():
        if BACKEND_SESSION_KEY in (data := store.decode(session.session_data)):
            data[BACKEND_SESSION_KEY] = "runs.accounts.sessions.Backend"
            session.session_data = store.encode(data)
            session.save()


class Migration(migrations.Migration):
    dependencies = [("runs", "0020_search_documents"), ("sessions", "0001_initial")]

    operations = [migrations.RunPython(keep_everyone_signed_in, migrations.RunPython.noop)]
