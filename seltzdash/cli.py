import gc
import io
import os
import sys
from importlib.metadata import version

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

USAGE = """\
Usage: seltzdash COMMAND [--help]

  serve            Set up and run everything
  batch FILE       Make a table from a spreadsheet, or add to one
  invite NAME      Print a one-time link that invites someone, or resets their password
  token USER       Make a personal API token
  backup FILE      Copy the SQLite database
  changepassword   Set someone's password
  bootstrap, web, worker, beat
                   The parts of `serve`, to run as separate processes

Run it in the folder that holds your .env and data. `seltzdash help` lists Django's commands too."""


def main() -> None:
    match sys.argv[1:]:
        case [] | ["--help" | "-h"]:
            print(USAGE)
        case ["--version"]:
            print(version("seltzdash"))
        case arguments:
            run(arguments)


def run(arguments: list[str]) -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "seltzdash.settings"
    gc.set_threshold(30_000)  # As in wsgi.py: it also shortens every start.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # Whatever the locale: questions are printed.
    try:
        # Left to Django, a bad setting would surface as "Unknown command".
        import seltzdash.settings  # noqa: F401
    except ImproperlyConfigured as error:
        sys.exit(f"seltzdash: {error}")
    execute_from_command_line(["seltzdash", *arguments])
