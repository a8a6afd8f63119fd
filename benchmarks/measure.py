"""Timing requests, and weighing processes through /proc."""

import http.client
import os
import statistics
import subprocess
import time
from pathlib import Path

FORM = "application/x-www-form-urlencoded"


class Browser:
    """One kept-alive connection. It is leaner than httpx, which would add a millisecond."""

    def __init__(self, port, **headers):
        self.port, self.headers = port, headers
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=300)

    def get(self, path, expect=200, **headers):
        """Returns the milliseconds taken, and keeps the reply in `body`."""
        return self._send("GET", path, None, expect, headers)

    def post(self, path, form):
        return self._send("POST", path, form, 302, {"Content-Type": FORM})

    def _send(self, method, path, body, expect, headers):
        began = time.perf_counter()
        self.connection.request(method, path, body, self.headers | headers)
        reply = self.connection.getresponse()
        self.body = reply.read()
        taken = (time.perf_counter() - began) * 1000
        assert reply.status == expect, (path, reply.status, self.body[:300])
        return taken

    def median(self, paths, containing=b"", **options):
        times = []
        for path in paths:
            times.append(self.get(path, **options))
            assert containing in self.body, (path, containing)
        return statistics.median(times)


def timed(work):
    began = time.perf_counter()
    work()
    return (time.perf_counter() - began) * 1000


def p95(samples):
    return statistics.quantiles(samples, n=20, method="inclusive")[-1]


def processes(leader):
    return subprocess.check_output(["pgrep", "-s", str(leader)], text=True).split()


def megabytes(leader, field="VmRSS"):
    """Summed over a session's processes, so that memory which they share counts each time."""
    lines = (
        line
        for pid in processes(leader)
        for line in Path(f"/proc/{pid}/status").read_text().splitlines()
    )
    return sum(int(line.split()[1]) for line in lines if line.startswith(field)) / 1024


def cpu_seconds(leader, only=None):
    stats = (
        Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
        for pid in only or processes(leader)
    )
    return sum(int(stat[11]) + int(stat[12]) for stat in stats) / os.sysconf("SC_CLK_TCK")


def report(name, value, unit="ms"):
    print(
        f"| {name} | {value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f} {unit} |",
        flush=True,
    )
    return value
