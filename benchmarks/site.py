"""A seltzdash to measure: a database, and `serve` on it beside a sandbox that we can steer."""

import json
from contextlib import ExitStack, contextmanager

from benchmarks.measure import Browser
from tests.support.flaky import FlakySeltz
from tests.support.processes import ADMIN, Serve, Session, command
from tests.support.services import postgres_database


class Site(ExitStack):
    def __init__(self, folder, database):
        super().__init__()
        folder.mkdir(exist_ok=True)
        self.folder, self.seltz = folder, FlakySeltz()
        self.callback(self.seltz.stop)
        self.settings = ADMIN | {"SELTZ_API_KEY": "benchmark", "SELTZ_BASE_URL": self.seltz.url}
        if database == "postgresql":
            self.settings["DATABASE_URL"] = self.enter_context(postgres_database())
        self.run("bootstrap")

    def run(self, *args):
        done = command(self.folder, *args, **self.settings)
        assert done.returncode == 0, done.stderr[-3000:]
        return done.stdout

    def shell(self, code):
        return json.loads(self.run("shell", "-v0", "-c", code) or "null")

    def seed(self, call):
        return self.shell(f"from benchmarks import seed; seed.{call}")

    def seed_history(self, count):
        self.ids = self.shell(f"from benchmarks import history; history.seed({count})")

    @contextmanager
    def serving(self, username="admin"):
        self.server = Serve(self.folder, **self.settings)
        try:
            self.session = Session(self.server.url, username)
            cookies = "; ".join(f"{name}={value}" for name, value in self.session.cookies.items())
            yield Browser(self.server.port, Cookie=cookies)
        finally:
            self.server.stop()
