import os
import sys
from typing import Any

from django.core.management.base import CommandParser

from runs.management.options import OwnCommand, add_address
from runs.sharing import downloads

# Threads start on demand. With every download under way, four are left for pages.
THREADS = 4 + downloads.MAX_AT_ONCE


def web_server(host: str, port: int, workers: int) -> list[str]:
    arguments = map(str, (host, port, workers, THREADS))
    return [sys.executable, "-P", "-m", "seltzdash.webserver", *arguments]


class Command(OwnCommand):
    help = "Run the web server alone."

    def add_arguments(self, parser: CommandParser) -> None:
        add_address(parser)

    def handle(self, host: str, port: int, workers: int, **options: Any) -> None:
        os.execv(sys.executable, web_server(host, port, workers))
