import json
import shutil
import sqlite3
from contextlib import closing

import pytest

from runs.sandbox.service import Sandbox
from runs.sandbox.store import Store
from runs.seltz.contract import Create
from tests.support.processes import ADMIN, Serve, Session, command, wait_until


def test_runs_and_drift_survive_a_restart(tmp_path, clock):
    path, question = str(tmp_path / "runs.sqlite3"), Create("Muddlesum", None, None)
    counts = []
    for _ in range(3):
        run = (sandbox := Sandbox(path)).create(question)
        counts.append(sandbox.world.companies["Muddlesum Power"]["employees"])
    clock.shift(5)
    assert Sandbox(path).get(run["id"])["status"] == "completed"
    assert Sandbox(path).world.companies == sandbox.world.companies and len(set(counts)) == 3


def test_runs_in_the_separate_file_of_the_first_version_are_carried_over(tmp_path):
    old, path = tmp_path / "sandbox-service.sqlite3", str(tmp_path / "sandbox.sqlite3")
    for _ in range(2):  # As after a crash between copying the runs and deleting the file.
        with closing(sqlite3.connect(old, isolation_level=None)) as database:
            database.executescript(
                """PRAGMA journal_mode=WAL;
                CREATE TABLE run (
                    number INTEGER PRIMARY KEY, id TEXT UNIQUE, created REAL, starts REAL,
                    ends REAL, status TEXT, stop_reason TEXT, request TEXT, output TEXT
                );
                INSERT INTO run VALUES
                    (1, 'z', 1, 2, 3, 'completed', 'finished', '{}', '{"text": "Kept"}'),
                    (2, 'a', 1, 2, 1e10, 'completed', 'finished', '{}', '{}');"""
            )
        sandbox = Sandbox(path)
        assert not list(tmp_path.glob("sandbox-service*"))
    new = sandbox.create(Create("Lumenmoss", None, None))
    runs = Sandbox(path).page(20, "")["runs"]
    assert [run["id"] for run in runs] == [new["id"], "a", "z"]
    assert (runs[1]["status"], json.loads(runs[2]["output"].text)) == ("running", {"text": "Kept"})


@pytest.mark.full
def test_a_run_under_way_in_a_backup_finishes_after_the_restore(tmp_path):
    old, new, copy = tmp_path / "old", tmp_path / "new", tmp_path / "copy.sqlite3"
    old.mkdir(), (new / "data").mkdir(parents=True)
    server = Serve(old, **ADMIN)
    try:
        session = Session(server.url)
        run = session.send_form("/runs/new/", query="Lumenmoss [sandbox: 999s]").headers["location"]
        wait_until(lambda: session.status(run) == "running")
        assert command(old, "backup", str(copy)).returncode == 0
    finally:
        server.stop()
    restored = shutil.copy(copy, new / "data/sandbox.sqlite3")
    server = Serve(new, **ADMIN)
    try:
        session = Session(server.url)
        assert session.status(run) == "running"
        Store(str(restored)).sql("UPDATE sandbox_run SET ends = starts")  # Its time has come.
        wait_until(lambda: session.status(run) == "completed")
        assert "Varrowmere" in session.get(run).text
    finally:
        server.stop()
