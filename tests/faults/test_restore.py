"""Getting the database back: the steps of docs/deploy.md, and a lost connection."""

import shutil
import subprocess

import psycopg
import pytest

from tests.faults.stack import can_run
from tests.support.processes import ADMIN, Serve, Session, command, wait_until
from tests.support.services import postgres_database, require


@pytest.fixture
def restored(seltz, tmp_path):
    """Back up with a run finished, one under way and one queued. Restore, and check each."""

    def restored(back_up, old=None, new=None):
        settings = ADMIN | {"SELTZ_API_KEY": "key", "SELTZ_BASE_URL": seltz.url}
        for name in ("old", "new"):
            (tmp_path / name).mkdir()
        server = Serve(tmp_path / "old", **settings, **old or {})
        try:
            session = Session(server.url)
            done, slow = (
                session.send_form("/runs/new/", query=query).headers["location"]
                for query in ("Quillfeather [sandbox: 0s]", "Lumenmoss [sandbox: 999s]")
            )
            wait_until(
                lambda: (session.status(done), session.status(slow)) == ("completed", "running")
            )
            seltz.fail("create", *["402"] * 99)
            queued = session.send_form("/runs/new/", query="Unwanted").headers["location"]
            wait_until(lambda: "Waiting for credit" in session.get(queued).text)
            back_up(settings)
            session.send_form(f"{queued}cancel/")
        finally:
            server.stop()
        seltz.sandbox.skew = 1000
        seltz.script.clear()
        server = Serve(tmp_path / "new", **settings, **new or {})
        try:
            session = Session(server.url)
            wait_until(lambda: session.status(slow) == "completed")
            assert done in session.get("/runs/?q=Marlowe").text
            assert "backup that has been restored" in session.get(queued).text
            assert len(seltz.started) == 2
        finally:
            server.stop()

    return restored


@pytest.mark.full
def test_sqlite(restored, tmp_path):
    def back_up(settings):
        copy = tmp_path / "backup.sqlite3"
        assert command(tmp_path / "old", "backup", str(copy), **settings).returncode == 0
        (tmp_path / "new/data").mkdir()
        shutil.copy(copy, tmp_path / "new/data/seltzdash.sqlite3")

    restored(back_up)


@pytest.mark.full
def test_postgresql(restored):
    require(can_run("postgresql"), "TEST_DATABASE_URL")
    with postgres_database() as old, postgres_database() as new:

        def back_up(_):
            dump = subprocess.check_output(["pg_dump", "-Fc", old])
            subprocess.run(["pg_restore", "-d", new], input=dump, check=True)

        restored(back_up, {"DATABASE_URL": old}, {"DATABASE_URL": new})


@pytest.mark.full
def test_work_resumes_after_postgresql_drops_every_connection(seltz, tmp_path):
    require(can_run("postgresql"), "TEST_DATABASE_URL")
    with postgres_database() as url:
        server = Serve(
            tmp_path, DATABASE_URL=url, SELTZ_API_KEY="key", SELTZ_BASE_URL=seltz.url, **ADMIN
        )
        try:
            session = Session(server.url)
            permalink = session.send_form("/runs/new/", query="Lumenmoss").headers["location"]
            wait_until(lambda: session.status(permalink) == "running")
            with psycopg.connect(url) as database:
                database.execute(
                    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
                    " WHERE datname = current_database() AND pid <> pg_backend_pid()"
                )
            wait_until(lambda: session.status(permalink) == "completed", 60)
        finally:
            server.stop()
