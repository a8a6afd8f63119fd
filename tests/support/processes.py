"""Real seltzdash processes, and a signed-in HTTP session with them."""

import os
import re
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx

ROOT = Path(__file__).parents[2]
PASSWORD = "correct horse battery"
ADMIN = {"DJANGO_SUPERUSER_USERNAME": "admin", "DJANGO_SUPERUSER_PASSWORD": PASSWORD}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until(condition, seconds=40, what="the condition"):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.05)
    return result


def status_of(url):
    """Plain HTTP, asked many times a second: loading certificates would be most of the work."""
    try:
        return httpx.get(url, trust_env=False, verify=False).status_code
    except httpx.TransportError:
        return None


def environment(folder, **settings):
    ours = ("SELTZ", "DJANGO_", "DATABASE_URL", "REDIS_URL", "EMAIL", "PYTHONDONTWRITEBYTECODE")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    return (
        inherited | {"SELTZDASH_DATA_DIR": str(folder / "data"), "PYTHONPATH": str(ROOT)} | settings
    )


def command(folder, *args, module="seltzdash", **settings):
    return subprocess.run(
        [sys.executable, "-m", module, *args],
        env=environment(folder, **settings),
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=600,
    )


class Process:
    def __init__(self, folder, *args, module="seltzdash", **settings):
        self.args, self.folder = [sys.executable, "-m", module, *map(str, args)], folder
        self.environment = environment(folder, **settings)
        self.log_path = folder / f"{args[0]}-{time.monotonic_ns()}.log"
        self.start()

    def start(self):
        with self.log_path.open("a") as log:
            self.popen = subprocess.Popen(
                self.args,
                env=self.environment,
                cwd=self.folder,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    @property
    def log(self):
        return self.log_path.read_text()

    def stop(self, how=signal.SIGINT):
        """Signal the whole group, as a terminal does on Ctrl-C."""
        if self.popen.poll() is None:
            os.killpg(self.popen.pid, how)
        return self.popen.wait(100)


class Serve(Process):
    def __init__(self, folder, **settings):
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        super().__init__(folder, "serve", "--port", self.port, **settings)

    def start(self):
        super().start()
        wait_until(lambda: self.popen.poll() is not None or status_of(f"{self.url}/healthz") == 200)
        assert self.popen.poll() is None, self.log


class Session(httpx.Client):
    def __init__(self, url, username="admin", **options):
        super().__init__(base_url=url, trust_env=False, verify=False, timeout=120, **options)
        self.get("/accounts/login/")
        reply = self.send_form("/accounts/login/", username=username, password=PASSWORD)
        assert reply.status_code == 302, reply.text

    def send_form(self, path, **fields):
        return self.post(path, data=fields | {"csrfmiddlewaretoken": self.cookies["csrftoken"]})

    def status(self, permalink):
        return re.search(r'data-status="(\w+)"', self.get(permalink).text)[1]
