"""The sandbox behind a faulty network."""

import json
import random
import socket
import threading
import time
from collections import Counter, defaultdict

from runs.sandbox.server import Handler, Server
from runs.sandbox.service import Sandbox
from runs.seltz.contract import Create

# "-before" faults strike before the sandbox has acted, and "-after" faults once it has.
UNKNOWN_OUTCOMES = [
    *("500-before", "cut-before", "hang-before"),
    *("500-after", "cut-after", "hang-after", "garbage-after", "truncated-after"),
]
FAULTS = [*UNKNOWN_OUTCOMES, "429"]


class FlakyHandler(Handler):
    def setup(self):
        super().setup()
        write = self.wfile.write
        self.wfile.write = lambda data: (self.server.sent.append(len(data)), write(data))

    def serve_api(self):
        path = self.path.partition("?")[0]
        if self.command == "POST":
            call = {"runs": "create"}.get(path.split("/")[-1], path.split("/")[-1])
        else:
            call = "list" if path.endswith("/runs") else "get"
        self.server.calls.append(call)
        fault = self.server.fault_for(call)
        if callable(fault):
            return fault(self)
        kind, _, moment = fault.partition("-")
        status, text = self.answer() if moment == "after" or not fault else (0, "")
        match kind:
            case "":
                self.reply(status, self.server.rewrite(text))
            case "garbage":
                self.reply(200, "<html>Bad gateway</html>")
            case "truncated":
                self.reply(200, text[: len(text) // 2])
            case "hang" | "cut":
                time.sleep(self.server.hang_seconds if kind == "hang" else 0)
                self.close_connection = True
            case _:
                self.reply(int(kind), "An injected fault", "text/plain")
        return None


class LaggingSandbox(Sandbox):
    """Its listing shows a run only after `lag` seconds, and its clock is `skew` seconds off."""

    lag = 0
    skew = 0

    def __init__(self, *args, **options):
        super().__init__(*args, **options)
        self.billed, self._billing = Counter(), threading.Lock()

    def fetch(self, request):
        """Counts each address that Seltz would bill, whether or not its reply arrives."""
        reply = super().fetch(request)
        with self._billing:
            self.billed.update(r["requested_url"] for r in reply["results"] if r["status"] == "ok")
        return reply

    def now(self):
        return time.time() + self.skew

    def page(self, limit, after):
        recent = self.sql("SELECT id FROM sandbox_run WHERE created > ?", self.now() - self.lag)
        hidden = {row["id"] for row in recent} if self.lag else ()
        if hidden and not after:
            after = min(hidden, key=lambda run_id: self._row(run_id)["number"])
        return super().page(limit, after)


class FlakySeltz(Server):
    hang_seconds = 0.4

    def __init__(self, seconds=10, rate=0, seed=0, slow=False):
        super().__init__(LaggingSandbox(":memory:", seconds=seconds, slow=slow, seed=seed))
        self.RequestHandlerClass = FlakyHandler
        self.calls, self.injected = [], 0
        self.sent = []  # The size of each thing written to a socket, headers included.
        self.script = defaultdict(list)
        self.rate, self.random = rate, random.Random(seed)
        self.rewrite = lambda text: text
        self.start()

    def start(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def go_away(self, seconds=2):
        """Refuse new connections for a while."""
        self.stop()
        time.sleep(seconds)
        self.socket = socket.create_server(self.server_address)
        self.start()

    def fail(self, call, *faults):
        self.script[call].extend(faults)

    def fault_for(self, call):
        if self.script[call]:
            return self.script[call].pop(0)
        if self.random.random() < self.rate:
            self.injected += 1
            return self.random.choice(FAULTS)
        return ""

    def start_elsewhere(self, query, output_schema=None, effort=None):
        return self.sandbox.create(Create(query, output_schema, effort))["id"]

    def edit(self, seltz_id, **columns):
        for column, value in columns.items():
            stored = json.dumps(value) if isinstance(value, dict) else value
            self.sandbox.sql(f"UPDATE sandbox_run SET {column} = ? WHERE id = ?", stored, seltz_id)

    @property
    def started(self):
        return [row["id"] for row in self.sandbox.sql("SELECT id FROM sandbox_run ORDER BY number")]

    def stop(self):
        self.shutdown()
        self.server_close()
