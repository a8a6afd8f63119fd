"""Flower and django-celery-results, each holding as many tasks as we hold runs."""

import json
import subprocess
from contextlib import contextmanager
from urllib.parse import urlencode

from benchmarks.measure import Browser, report
from benchmarks.text import Writer
from tests.support.processes import ROOT, free_port, status_of, wait_until

PEERS = ROOT / "benchmarks/peers"
PYTHON = ROOT / ".venv-peers/bin/python"


@contextmanager
def running(port, args, folder, given="", quiet=False):
    process = subprocess.Popen(
        [PYTHON, *map(str, args)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL if quiet else None,
        stderr=subprocess.DEVNULL if quiet else None,
        cwd=folder,
        text=True,
        start_new_session=True,
    )
    try:
        process.stdin.write(given)
        process.stdin.close()
        wait_until(lambda: status_of(f"http://127.0.0.1:{port}/healthcheck"), 600)
        yield process
    finally:
        process.terminate()
        process.wait()


def flower_page(start=0, search=""):
    """The request behind Flower's task list, newest first."""
    order = {"order[0][column]": 0, "columns[0][data]": "received", "order[0][dir]": "desc"}
    query = {"draw": 1, "start": start, "length": 50, "search[value]": search}
    return f"/tasks/datatable?{urlencode(query | order)}"


def _questions(count):
    writer = Writer(2)
    return json.dumps([writer.phrase(14) for _ in range(count)])


@contextmanager
def flower(folder, count):
    """Gives its browser and its process."""
    port = free_port()
    with running(port, [PEERS / "flower_server.py", port], folder, _questions(count)) as process:
        yield Browser(port), process


def measure_admin(folder, count):
    port, questions = free_port(), _questions(count)
    seeding = [PYTHON, PEERS / "results_site.py"]
    cookie = subprocess.check_output(seeding, input=questions, cwd=folder, text=True).strip()
    (folder / "results_site.py").write_text((PEERS / "results_site.py").read_text())
    server = ["-m", "granian", "--interface", "wsgi", "--port", port, "--blocking-threads", 4]
    with running(port, [*server, "--log-level", "error", "results_site:application"], folder):
        paths = ["/admin/django_celery_results/taskresult/"] * 15
        report(
            "django-celery-results: admin list",
            Browser(port, Cookie=cookie).median(paths, b"research"),
        )
