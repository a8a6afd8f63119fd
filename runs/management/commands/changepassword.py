from typing import Any

from django.contrib.auth.management.commands import changepassword
from django.core.management import CommandError
from django.db import DatabaseError

from runs.management.options import SAME_FOLDER, OwnCommand


class Command(OwnCommand, changepassword.Command):
    help = "Set someone's password."
    requires_migrations_checks = False

    def handle(self, *args: Any, **options: Any) -> Any:
        try:
            return changepassword.Command.handle(self, *args, **options)
        except DatabaseError as error:
            raise CommandError(f"Cannot read the accounts: {error}. {SAME_FOLDER}") from None
