"""The processes of a deployment, started with the commands that compose.yaml uses."""

import json
import os
import shutil
import signal
import subprocess
from contextlib import ExitStack

from tests.support.processes import ADMIN, Process, command, free_port, status_of, wait_until
from tests.support.services import Redis, postgres_database

ADD_PEOPLE = """
import os
from runs.models import User
for name in %r:
    User.objects.create_user(name, password=os.environ["DJANGO_SUPERUSER_PASSWORD"])
"""


class Stack(ExitStack):
    """Two web processes, two workers and two beats."""

    def __init__(self, name, folder, people=(), module="seltzdash", **settings):
        super().__init__()
        self.folder, self.redis, self.processes = folder, None, []
        self.settings = ADMIN | settings
        if name == "postgresql":
            self.redis = Redis()
            self.callback(self.redis.stop)
            url = self.enter_context(postgres_database())
            self.settings |= {"DATABASE_URL": url, "REDIS_URL": self.redis.url}
        self.run("bootstrap")
        self.run("shell", "-c", ADD_PEOPLE % (list(people),))
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        background = [["worker"], ["beat"]] if self.redis else [["worker", "--beat"]]
        for args in [["web", "--port", port, "--workers", 2], *background * 2]:
            self.processes.append(Process(folder, *args, module=module, **self.settings))
            self.callback(self.processes[-1].stop, signal.SIGKILL)
        wait_until(lambda: status_of(f"{self.url}/healthz") == 200, 60, "the stack to start")

    def inside(self, function, *args):
        code = f"from tests.faults import inside; inside.run({function!r}, {args!r})"
        return json.loads(self.run("shell", "-v0", "-c", code))

    def stop(self):
        for process in self.processes:
            process.stop(signal.SIGKILL)

    def start_workers(self):
        for process in self.processes[1:]:
            process.start()

    def back_up(self):
        """As docs/deploy.md says. Returns the settings under which the copy is the database."""
        if url := self.settings.get("DATABASE_URL"):
            copy = self.enter_context(postgres_database())
            dump = subprocess.check_output(["pg_dump", "-Fc", url])
            subprocess.run(["pg_restore", "-d", copy], input=dump, check=True)
            return {"DATABASE_URL": copy}
        (data := self.folder / "restored").mkdir()
        self.run("backup", str(data / "seltzdash.sqlite3"))
        return {"SELTZDASH_DATA_DIR": str(data)}

    def restore(self, copy):
        self.stop()
        self.settings |= copy
        for process in self.processes:
            process.environment |= copy
        self.start_workers()

    def run(self, *args):
        result = command(self.folder, *args, **self.settings)
        assert result.returncode == 0, result.stderr
        return result.stdout

    def kills(self):
        """Each thing that can be killed, and then comes back."""
        kills = [lambda p=p: (p.stop(signal.SIGKILL), p.start()) for p in self.processes]
        if self.redis:
            kills += [self.redis.flush, lambda: (self.redis.stop(), self.redis.start())]
        return kills


def can_run(name):
    return name == "sqlite" or (
        os.environ.get("TEST_DATABASE_URL") and shutil.which("redis-server")
    )
