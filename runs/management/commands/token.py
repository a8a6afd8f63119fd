from typing import Any

from django.core.management.base import CommandParser

from runs.accounts import tokens
from runs.management.options import OwnCommand, find_user


class Command(OwnCommand):
    help = "Make a personal API token, and print it. It cannot be shown again."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("user", help="the username of the person who will own its runs")

    def handle(self, user: str, **options: Any) -> None:
        self.stdout.write(tokens.create(find_user(user), "From the command line"))
