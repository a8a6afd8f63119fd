import os
import secrets
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand, CommandError
from django.core.management.base import CommandParser
from django.db import connection

from runs.management.options import SAME_FOLDER


class Command(BaseCommand):
    help = "Copy the SQLite database to a new file. Safe while seltzdash runs."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, file: Path, **options: Any) -> None:
        if connection.vendor != "sqlite":
            raise CommandError("Back up PostgreSQL with pg_dump. See docs/deploy.md.")
        if not connection.introspection.table_names():
            raise CommandError(f"{connection.settings_dict['NAME']} is empty. {SAME_FOLDER}")
        try:
            file.touch(mode=0o600, exist_ok=False)
        except OSError as error:
            raise CommandError(f"Cannot create {file}: {error.strerror}.") from None
        with connection.cursor() as cursor:
            cursor.execute("VACUUM INTO %s", [os.fspath(file)])
        with closing(sqlite3.connect(file)) as copy:  # So that it knows when it has been restored.
            copy.execute(f"PRAGMA user_version = {secrets.randbits(31)}")
        self.stdout.write(f"Copied {connection.settings_dict['NAME']} to {file}.")
