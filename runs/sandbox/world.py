"""The companies as they are now. They drift when a question about them is asked again."""

import hashlib
import json
import threading
from random import Random
from typing import Any

from runs.sandbox import corpus
from runs.sandbox.corpus import Facts
from runs.sandbox.store import Store

STEPS_PER_CEO = 5


class World:
    def __init__(self, store: Store) -> None:
        self.companies = dict(corpus.companies())
        self.drifts = True
        self._store, self._lock = store, threading.Lock()
        self._steps = dict.fromkeys(self.companies, 0)
        self._changes: dict[str, Facts] = {}
        for name, step in store.sql("SELECT company, max(step) FROM sandbox_seen GROUP BY company"):
            if name in self.companies:
                self._move(name, step)

    def change(self, name: str, /, **facts: Any) -> None:
        """Set facts of a company, in answers and pages, until a restart. None hides one."""
        self._changes[name] = self._changes.get(name, {}) | facts
        self._move(name, self._steps[name])

    def drift(self, question: str, names: list[str], must_drift: bool) -> None:
        """A company takes a step if this question has already seen it as it is. So a refresh
        moves it once, however many questions it asks, and every answer agrees with the pages."""
        moving = [n for n in names if must_drift or (self.drifts and n not in corpus.NAMED)]
        if not moving:
            return
        key = hashlib.sha256(question.encode()).hexdigest()[:20]
        with self._lock:
            rows = self._store.sql("SELECT * FROM sandbox_seen WHERE question = ?", key)
            seen = {row["company"]: row["step"] for row in rows}
            for name in moving:
                if must_drift or seen.get(name) == self._steps[name]:
                    self._move(name, self._steps[name] + 1)
            self._store.sql(
                "INSERT OR REPLACE INTO sandbox_seen SELECT ?, key, value FROM json_each(?)",
                *(key, json.dumps({name: self._steps[name] for name in moving})),
            )

    def _move(self, name: str, step: int) -> None:
        facts = _after(corpus.companies()[name], step) | self._changes.get(name, {})
        self.companies[name] = {key: value for key, value in facts.items() if value is not None}
        self._steps[name] = step


def _after(company: Facts, steps: int) -> Facts:
    facts, number = dict(company), company["number"]
    if "employees" in facts:
        stride = max(1, facts["employees"] * (2 + number % 4) // 400) * (1 if number % 3 else -1)
        facts["employees"] += stride * abs((steps + 10) % 20 - 10)  # Ten steps out, ten back.
    # Companies take turns, so that each step replaces one chief executive in five.
    successors = (steps + (number - 1) % STEPS_PER_CEO) // STEPS_PER_CEO
    if successors and "ceo" in facts:
        facts["ceo"] = corpus.person(Random(f"{company['name']} {successors}"))
    return facts
