from django.conf import settings
from django.core.management.base import CommandError, CommandParser
from django.db import DatabaseError

from runs.models import User

SAME_FOLDER = "Run this in the same folder, and with the same settings, as `seltzdash serve`."


def add_address(parser: CommandParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="default: this machine only")
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--workers", type=int, default=1, help="web processes")


def find_user(username: str) -> User:
    try:
        return User.objects.get(username=username, is_active=True)
    except (User.DoesNotExist, DatabaseError):
        database = settings.DATABASES["default"]["NAME"]
        raise CommandError(
            f"There is no active user “{username}” in the database {database}. {SAME_FOLDER}"
        ) from None
