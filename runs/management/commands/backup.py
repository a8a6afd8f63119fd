import os
import secrets
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from django.core.management.base import CommandParser
from django.db import DatabaseError, connection

from runs.management.options import SAME_FOLDER, OwnCommand


class Command(OwnCommand):
    help = "Copy the SQLite database to a new file. Safe while seltzdash runs."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="it must not exist yet")

    def handle(self, file: Path, **options: Any) -> None:
        if connection.vendor != "sqlite":
            raise CommandError("Back up PostgreSQL with pg_dump. See docs/deploy.md.")
        self.warn_of_real_database()
        if not connection.introspection.table_names():
            raise CommandError(f"{connection.settings_dict['NAME']} is empty. {SAME_FOLDER}")
        try:
            file.touch(mode=0o600, exist_ok=False)
        except OSError as error:
            raise CommandError(f"Cannot create {file}: {error.strerror}.") from None
        try:
            with connection.cursor() as cursor:
                cursor.execute("VACUUM INTO %s", [os.fspath(file)])
        except DatabaseError as error:
            file.unlink(missing_ok=True)  # Or it would pass for a backup.
            raise CommandError(f"Cannot write {file}: {error}.") from None
        with closing(sqlite3.connect(file)) as copy:  # So that it knows when it has been restored.
            copy.execute(f"PRAGMA user_version = {secrets.randbits(31)}")
        self.stdout.write(f"Copied {connection.settings_dict['NAME']} to {file}.")
        self.stdout.write("Back up .env too, since it holds the Seltz key and your settings.")
