from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import DatabaseError

from runs.models import User

SAME_FOLDER = "Run this in the same folder, and with the same settings, as `seltzdash serve`."


class OwnCommand(BaseCommand):
    requires_system_checks = []
    # Django's own options still work, but would bury ours in `--help`.
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath", "--traceback"),
        *("--no-color", "--force-color"),
    }

    def warn_of_real_database(self) -> None:
        real = settings.DATA_DIR / "seltzdash.sqlite3"
        if settings.SANDBOX and real.exists() and real.stat().st_size:
            self.stderr.write(
                f"Warning: your real runs and people are in {real}, but without SELTZ_API_KEY "
                "this is the sandbox, which has a database of its own. To get them back, "
                "restore your .env or set the key, and start again."
            )


def add_address(parser: CommandParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="default: this machine only")
    parser.add_argument("--port", type=int, default=8000, help="default: 8000")
    parser.add_argument("--workers", type=int, default=1, help="web processes; default: 1")


def find_user(username: str) -> User:
    try:
        return User.objects.get(username=username, is_active=True)
    except (User.DoesNotExist, DatabaseError):
        database = settings.DATABASES["default"]["NAME"]
        raise CommandError(
            f"There is no active user “{username}” in the database {database}. {SAME_FOLDER}"
        ) from None
