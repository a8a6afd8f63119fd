"""Servers that only some tests need. Locally they may be missing; in CI that is a failure."""

import os
import shutil
import subprocess
import uuid
from contextlib import contextmanager

import psycopg
import pytest
import redis

from tests.support.processes import free_port, wait_until


def require(found, what):
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")
    return found


@contextmanager
def postgres_database():
    url, name = os.environ["TEST_DATABASE_URL"], f"seltzdash_{uuid.uuid4().hex}"
    with psycopg.connect(url, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
        try:
            yield f"{url.rpartition('/')[0]}/{name}"
        finally:
            server.execute(f"DROP DATABASE {name} WITH (FORCE)")


class Redis:
    def __init__(self):
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.start()

    def start(self):
        options = ["--port", str(self.port), "--bind", "127.0.0.1", "--save", ""]
        self.popen = subprocess.Popen(
            [shutil.which("redis-server"), *options], stdout=subprocess.DEVNULL
        )
        wait_until(self.flush, what="Redis")

    def flush(self):
        try:
            return redis.Redis.from_url(self.url).flushall()
        except redis.ConnectionError:
            return False

    def stop(self):
        self.popen.kill()
        self.popen.wait()
