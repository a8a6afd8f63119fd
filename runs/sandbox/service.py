"""The sandbox's runs. Each is planned when it is created, and the clock does the rest."""

import secrets
import sqlite3
import time
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from runs import exactjson
from runs.sandbox.answer import answer
from runs.sandbox.directives import Directives
from runs.sandbox.fetch import failure, fetch
from runs.sandbox.pace import SlowPace
from runs.sandbox.store import Store
from runs.sandbox.world import World
from runs.seltz import contract, errors

EFFORTS = ("low", "medium", "high", "max")


class Sandbox:
    def __init__(
        self,
        database: str,
        pages_url: str = "",
        seconds: float = 4,
        slow: bool = False,
        seed: int = 0,
    ) -> None:
        """A run takes `seconds`, unless the sandbox is `slow`. Then `seed` decides each delay."""
        store = Store(database)
        self.sql, self.world = store.sql, World(store)
        self.pages_url = pages_url
        self.seconds = seconds
        self.step_seconds = 1.0
        self.pace = SlowPace(seed) if slow else None

    def now(self) -> float:
        return time.time()

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    def create(self, request: contract.Create) -> dict[str, Any]:
        chosen, effort = Directives.read(request.query), request.effort or "medium"
        seconds, outcome = chosen.seconds, chosen.outcome
        if seconds is None:
            seconds = self.pace.run(effort) if self.pace else self.seconds
        output: dict[str, Any] = {}
        try:
            if _breaks_strict(request.output_schema):
                outcome = ("failed", "invalid_output")
            elif outcome[0] == "completed":
                asked = replace(request, query=chosen.question)
                output = answer(self.world, self.pages_url, asked, effort, chosen.drift)
        except (AttributeError, TypeError):  # As at Seltz, a bad schema is accepted, then fails.
            outcome = ("failed", "invalid_output")
        echo = {"query": request.query, "output_schema": request.output_schema, "effort": effort}
        run_id, now = f"sandbox_{secrets.token_hex(10)}", self.now()
        self.sql(
            "INSERT INTO sandbox_run VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(run_id, now, now + min(seconds / 4, 1), now + seconds, *outcome),
            *(exactjson.dumps(echo), exactjson.dumps(output)),
        )
        return self._envelope(self._row(run_id), at=0)

    def get(self, run_id: str) -> dict[str, Any]:
        return self._envelope(self._row(run_id), self.now())

    def page(self, limit: int, after: str) -> dict[str, Any]:
        below = self._row(after)["number"] if after else 2**62
        rows = self.sql(
            "SELECT * FROM sandbox_run WHERE number < ? ORDER BY number DESC LIMIT ?",
            *(below, limit + 1),
        )
        runs = [self._envelope(row, self.now()) for row in rows[:limit]]
        return {"runs": runs, "next": runs[-1]["id"] if len(rows) > limit else None}

    def cancel(self, run_id: str) -> dict[str, Any]:
        """A pending run stops at once; a running one at its next step, unless it ends first."""
        now = self.now()
        stops = now if now < self._row(run_id)["starts"] else now + self.step_seconds
        self.sql(
            "UPDATE sandbox_run SET ends = ?, status = 'cancelled', stop_reason = 'cancelled',"
            " output = '{}' WHERE id = ? AND ends > ?",
            *(stops, run_id, stops),
        )
        return self.get(run_id)

    def fetch(self, request: contract.Fetch) -> dict[str, Any]:
        """Pages are fetched side by side, so the call takes as long as the slowest."""
        limit = request.timeout_ms / 1000
        delays = {url: self.pace.page(url) if self.pace else 0 for url in request.urls}
        self.sleep(min(max(delays.values()), limit))
        results = []
        for url, delay in delays.items():
            result = fetch(self.world.companies, self.pages_url, url)
            if result["status"] == "ok":
                late = failure("timeout", "The page did not answer in time")
                result = late if delay > limit else result | {"fetched_at": _stamp(self.now())}
            results.append({"requested_url": url} | result)
        return {"request_id": f"sandbox_{secrets.token_hex(6)}", "results": results}

    def _row(self, run_id: str) -> sqlite3.Row:
        if rows := self.sql("SELECT * FROM sandbox_run WHERE id = ?", run_id):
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
