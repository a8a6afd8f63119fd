"""The sandbox's runs. Each is planned when it is created, and the clock does the rest."""

import re
import secrets
import sqlite3
import threading
import time
from datetime import UTC, datetime
from typing import Any

from runs import exactjson
from runs.sandbox.corpus import Corpus
from runs.sandbox.research import Research
from runs.seltz import contract, errors
from runs.seltz.envelope import STOP_REASONS

EFFORTS = ("low", "medium", "high", "max")
# A question can order its own fate: [sandbox: failed timeout], [sandbox: 30s], [sandbox: 402].
ORDER = re.compile(r"\[sandbox:([^\]]{0,80})\]")
SCHEMA = """
    PRAGMA journal_mode=WAL;
    CREATE TABLE IF NOT EXISTS run (
        number INTEGER PRIMARY KEY, id TEXT UNIQUE, created REAL, starts REAL, ends REAL,
        status TEXT, stop_reason TEXT, request TEXT, output TEXT
    );
"""


class Sandbox:
    def __init__(self, database: str, pages_url: str = "", seconds: float = 4) -> None:
        self.corpus = Corpus.load()
        self.pages_url = pages_url
        self.seconds = seconds
        self.step_seconds = 1.0
        self._lock = threading.Lock()
        self._db = sqlite3.connect(database, check_same_thread=False, isolation_level=None)
        self._db.row_factory = sqlite3.Row
        self._db.executescript(SCHEMA)

    def now(self) -> float:
        return time.time()

    def sql(self, statement: str, *values: Any) -> list[sqlite3.Row]:
        with self._lock:
            return self._db.execute(statement, values).fetchall()

    def create(self, request: contract.Create) -> dict[str, Any]:
        seconds, outcome = self._orders(request.query)
        output: dict[str, Any] = {}
        try:
            if _breaks_strict(request.output_schema):
                outcome = ("failed", "invalid_output")
            elif outcome[0] == "completed":
                research = Research(self.corpus, self.pages_url, request.query)
                output = research.output(request.output_schema)
        except (AttributeError, TypeError):  # As at Seltz, a bad schema is accepted, then fails.
            outcome = ("failed", "invalid_output")
        echo = {
            "query": request.query,
            "output_schema": request.output_schema,
            "effort": request.effort,
        }
        run_id, now = f"sandbox_{secrets.token_hex(10)}", self.now()
        self.sql(
            "INSERT INTO run VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(run_id, now, now + min(seconds / 4, 1), now + seconds, *outcome),
            *(exactjson.dumps(echo), exactjson.dumps(output)),
        )
        return self._envelope(self._row(run_id), at=0)

    def get(self, run_id: str) -> dict[str, Any]:
        return self._envelope(self._row(run_id), self.now())

    def page(self, limit: int, after: str) -> dict[str, Any]:
        below = self._row(after)["number"] if after else 2**62
        rows = self.sql(
            "SELECT * FROM run WHERE number < ? ORDER BY number DESC LIMIT ?", below, limit + 1
        )
        runs = [self._envelope(row, self.now()) for row in rows[:limit]]
        return {"runs": runs, "next": runs[-1]["id"] if len(rows) > limit else None}

    def cancel(self, run_id: str) -> dict[str, Any]:
        """A pending run stops at once; a running one at its next step, unless it ends first."""
        now = self.now()
        stops = now if now < self._row(run_id)["starts"] else now + self.step_seconds
        self.sql(
            "UPDATE run SET ends = ?, status = 'cancelled', stop_reason = 'cancelled',"
            " output = '{}' WHERE id = ? AND ends > ?",
            *(stops, run_id, stops),
        )
        return self.get(run_id)

    def fetch(self, urls: list[str]) -> dict[str, Any]:
        """It knows only its own pages, and connects to nothing."""
        results = [{"requested_url": url} | self._fetch_one(url) for url in urls]
        return {"request_id": f"sandbox_{secrets.token_hex(6)}", "results": results}

    def _fetch_one(self, url: str) -> dict[str, Any]:
        if (slug := url.rpartition("/")[2]) in self.corpus.pages:
            text = self.corpus.markdown(slug)
            return {"status": "ok", "markdown": text, "fetched_at": _stamp(self.now())}
        code = "unsupported_content_type" if url.endswith(".pdf") else "not_found"
        return {
            "status": "error",
            "error": {"code": code, "message": "The sandbox has no such page"},
        }

    def _orders(self, query: str) -> tuple[float, tuple[str, str]]:
        seconds, outcome = self.seconds, ("completed", "finished")
        for order in ORDER.findall(query):
            match order.split():
                case [status, reason] if reason in STOP_REASONS.get(status, ()):
                    outcome = (status, reason)
                case [word] if re.fullmatch(r"\d{1,6}(\.\d+)?s", word):
                    seconds = float(word[:-1])
                case [word] if word in map(str, errors.BY_STATUS):
                    raise errors.BY_STATUS[int(word)]("The question ordered this refusal")
                case _:
                    raise errors.InvalidRequest(f"The sandbox has no order `{order.strip()}`")
        return seconds, outcome

    def _row(self, run_id: str) -> sqlite3.Row:
        if rows := self.sql("SELECT * FROM run WHERE id = ?", run_id):
            return rows[0]
        raise errors.NotFound("No such run")

    def _envelope(self, row: sqlite3.Row, at: float) -> dict[str, Any]:
        ended, started = at >= row["ends"], row["starts"] <= min(at, row["ends"])
        return {
            "id": row["id"],
            "object": "agent.run",
            "status": row["status"] if ended else "running" if started else "pending",
            "stop_reason": row["stop_reason"] if ended else None,
            "created_at": _stamp(row["created"]),
            "started_at": _stamp(row["starts"]) if started else None,
            "completed_at": _stamp(row["ends"]) if ended else None,
            "request": exactjson.Raw(row["request"]),
            "output": exactjson.Raw(row["output"]) if ended else {},
        }


def _stamp(seconds: float) -> str | None:
    return contract.timestamp(datetime.fromtimestamp(seconds, UTC))


def _breaks_strict(response_format: dict[str, Any] | None) -> bool:
    inner = (response_format or {}).get("json_schema") or {}
    return inner.get("strict") is True and _has_open_object(inner.get("schema"))


def _has_open_object(node: Any) -> bool:
    if isinstance(node, list):
        return any(map(_has_open_object, node))
    if not isinstance(node, dict):
        return False
    is_open = node.get("type") == "object" and node.get("additionalProperties") is not False
    return is_open or _has_open_object(list(node.values()))
