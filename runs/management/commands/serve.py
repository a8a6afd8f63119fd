import errno
import json
import os
import socket
import sys
from typing import Any

from django.conf import settings
from django.core.management import CommandError, call_command
from django.core.management.base import CommandParser

from runs.management.commands.web import web_server
from runs.management.options import OwnCommand, add_address
from seltzdash import datadir

# -P keeps a folder such as ./runs in the working directory from shadowing the package.
PYTHON = [sys.executable, "-P", "-m"]


class Command(OwnCommand):
    help = "Set up and run everything: web server, worker, beat and, without a key, the sandbox."

    def add_arguments(self, parser: CommandParser) -> None:
        add_address(parser)
        parser.add_argument(
            "--slow-sandbox", action="store_true", help="make the sandbox as slow as Seltz"
        )

    def handle(self, host: str, port: int, workers: int, **options: Any) -> None:
        ip, port = free_address(host, port)
        name = "127.0.0.1" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        local_url = f"http://{name}:{port}"
        datadir.set_local_url(settings.DATA_DIR, local_url)
        settings.SITE_URL = settings.PUBLIC_URL or local_url
        commands = {}
        if settings.SANDBOX:
            _, sandbox_port = free_address("127.0.0.1", 0)
            os.environ["SELTZDASH_SANDBOX_URL"] = f"http://127.0.0.1:{sandbox_port}"
            commands["sandbox"] = [
                *(*PYTHON, "runs.sandbox", "--port", str(sandbox_port)),
                *("--database", str(settings.DATABASES["default"]["NAME"])),
                *("--pages-url", f"{settings.SITE_URL}/sandbox"),
                *(["--slow"] if options["slow_sandbox"] else []),
            ]
        commands["web server"] = web_server(ip, port, workers)
        commands["worker"] = [*PYTHON, "seltzdash", "worker", "--beat"]

        self.stdout.write(f"seltzdash is starting at {settings.SITE_URL}/ (Ctrl-C stops it).")
        self.stdout.write(f"Its data folder is {settings.DATA_DIR}.")
        if settings.SANDBOX:
            self.stdout.write("SELTZ_API_KEY is not set, so a sandbox with invented data answers.")
        call_command("bootstrap", stdout=self.stdout)
        sys.stdout.flush()
        os.environ.setdefault("MALLOC_ARENA_MAX", "2")  # Or glibc keeps a heap for each thread.
        os.execv(sys.executable, [*PYTHON, "seltzdash.supervisor", json.dumps(commands)])


def free_address(host: str, port: int) -> tuple[str, int]:
    """The web server would share a taken port with its holder and say nothing, so try it first."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        with socket.create_server((host, port), family=family) as probe:
            ip, port = probe.getsockname()[:2]
    except (OSError, OverflowError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise CommandError(
                f"Port {port} is already in use. Stop what holds it, or choose another: "
                f"`seltzdash serve --port {port + 1}`, or `make run PORT={port + 1}`."
            ) from None
        raise CommandError(f"Cannot listen on {host}, port {port}: {error}") from None
    return ip, port
