"""The sandbox's tables. They share the dashboard's SQLite file, so that one backup holds both."""

import sqlite3
import threading
from pathlib import Path
from typing import Any

SEPARATE_FILE = "sandbox-service.sqlite3"
SCHEMA = """
    PRAGMA journal_mode=WAL;
    CREATE TABLE IF NOT EXISTS sandbox_run (
        number INTEGER PRIMARY KEY, id TEXT UNIQUE, created REAL, starts REAL, ends REAL,
        status TEXT, stop_reason TEXT, request TEXT, output TEXT
    );
    CREATE TABLE IF NOT EXISTS sandbox_seen (
        question TEXT, company TEXT, step INTEGER, PRIMARY KEY (question, company)
    );
"""


class Store:
    def __init__(self, database: str) -> None:
        self._lock = threading.Lock()
        self._db = sqlite3.connect(
            database, timeout=30, check_same_thread=False, isolation_level=None
        )
        self._db.row_factory = sqlite3.Row
        self._db.executescript(SCHEMA)
        separate = Path(database).with_name(SEPARATE_FILE)
        if database != ":memory:" and separate != Path(database) and separate.exists():
            self._take_over(separate)

    def sql(self, statement: str, *values: Any) -> list[sqlite3.Row]:
        with self._lock:
            return self._db.execute(statement, values).fetchall()

    def _take_over(self, file: Path) -> None:
        """Version 0.1 kept its runs in a file of their own. Safe to repeat after a crash."""
        self.sql("ATTACH ? AS old", str(file))
        if self.sql("SELECT 1 FROM old.sqlite_master WHERE name = 'run'"):
            self.sql(
                "INSERT OR IGNORE INTO sandbox_run SELECT NULL, id, created, starts, ends, status,"
                " stop_reason, request, output FROM old.run ORDER BY number"
            )
        self.sql("DETACH old")
        file.unlink()
