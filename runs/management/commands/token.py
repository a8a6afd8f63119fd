from typing import Any

from django.core.management import BaseCommand
from django.core.management.base import CommandParser

from runs.accounts import tokens
from runs.management.options import find_user


class Command(BaseCommand):
    help = "Make a personal API token, and print it. It cannot be shown again."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("user")

    def handle(self, user: str, **options: Any) -> None:
        self.stdout.write(tokens.create(find_user(user), "From the command line"))
