import io
import os
import sys

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "seltzdash.settings"
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Whatever the locale: questions are printed.
    try:
        # Left to Django, a bad setting would surface as "Unknown command".
        import seltzdash.settings  # noqa: F401
    except ImproperlyConfigured as error:
        sys.exit(f"seltzdash: {error}")
    execute_from_command_line(["seltzdash", *sys.argv[1:]])
