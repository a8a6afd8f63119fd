import gc
import json
import os
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import jinja2
import pytest
import time_machine
from django.db import connection
from hypothesis import settings as hypothesis_settings

from runs.core.submit import RunRequest, submit
from runs.models import Role, Run, User
from runs.worker import leases
from runs.worker.tick import due_jobs
from tests.support.flaky import FlakySeltz
from tests.support.receivers import inbox, webhook  # noqa: F401

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")
gc.set_threshold(50_000)  # At the default, looking for cycles is a large part of the suite's time.


@pytest.fixture(autouse=True)
def templates_make_no_queries(monkeypatch):
    """Every test that opens a page also checks that its view did all the reading."""
    render = jinja2.Template.render

    def refuse(execute, sql, *_):
        raise AssertionError(f"A template ran a query: {sql}")

    def guarded(*args, **kwargs):
        with connection.execute_wrapper(refuse):
            return render(*args, **kwargs)

    monkeypatch.setattr(jinja2.Template, "render", guarded)


@pytest.fixture
def seltz(settings):
    """The sandbox over HTTP, standing where Seltz would. Its runs take ten seconds."""
    server = FlakySeltz()
    settings.SELTZ_BASE_URL = server.url
    yield server
    server.stop()


@pytest.fixture
def clock():
    with time_machine.travel(datetime(2027, 3, 10, 12, tzinfo=UTC)) as traveller:
        yield traveller


@pytest.fixture
def tick(db, seltz, clock):
    """Let some seconds pass, then do what one tick of beat would."""

    def tick(seconds=2, times=1):
        for _ in range(times):
            clock.shift(timedelta(seconds=seconds))
            for name in due_jobs():
                leases.run(name)

    return tick


@pytest.fixture
def analyst(db):
    return User.objects.create_user("analyst", password="secret")


@pytest.fixture
def colleague(db):
    return User.objects.create_user("colleague")


@pytest.fixture
def viewer(db):
    return User.objects.create_user("viewer", role=Role.VIEWER)


@pytest.fixture
def page(client, analyst):
    """An HTTP client that is signed in as the analyst."""
    client.force_login(analyst)
    return client


@pytest.fixture
def ask(analyst, clock):
    def ask(query="What does Quillfeather do?", schema=None, effort="", by=None, **more):
        wrapper = {"type": "json_schema", "json_schema": {"name": "result", "schema": schema}}
        output_schema = json.dumps(wrapper) if schema else ""
        return submit(by or analyst, RunRequest(query, output_schema, effort, **more))[0]

    return ask


@pytest.fixture
def finished(ask, tick, seltz):
    """A run that has ended, with the sandbox's own output or the one given."""

    def finished(*args, output=None, **kwargs):
        run = ask(*args, **kwargs)
        tick()
        if output is not None:
            seltz.edit(fresh(run).seltz_id, output=output)
        tick(11)
        return fresh(run)

    return finished


def fresh(run):
    return Run.objects.get(pk=run.pk)


def steps(run):
    return [transition.status for transition in run.transitions.all()]


def together(work, times=6):
    def in_thread(_):
        try:
            return work()
        finally:
            connection.close()

    with ThreadPoolExecutor(times) as pool:
        return list(pool.map(in_thread, range(times)))


def pytest_xdist_auto_num_workers():
    """More than there are cores, because browser and process tests mostly wait."""
    return min(os.cpu_count() + 1, 8)
