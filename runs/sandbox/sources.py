"""The pages that an answer cites, numbered in order of first citation."""

from collections.abc import Collection
from typing import Any

from runs.sandbox.corpus import Facts
from runs.sandbox.topics import Topic


class Sources:
    def __init__(self, pages_url: str) -> None:
        self._pages_url = pages_url
        self._numbers: dict[str, int] = {}

    def cite(self, topic: Topic, subject: Facts, keys: Collection[str] = ()) -> dict[str, Any]:
        """A citation for these facts, or nothing where the subject's flaw is to have none."""
        if subject.get("uncited") in keys:
            return {}
        url = f"{self._pages_url}/{topic.cited_as(subject)}"
        return {"source_id": self._numbers.setdefault(url, len(self._numbers) + 1), "url": url}

    def marker(self, topic: Topic, subject: Facts, keys: Collection[str] = ()) -> str:
        citation = self.cite(topic, subject, keys)
        return f" [{citation['source_id']}]" if citation else ""

    def listed(self) -> list[dict[str, Any]]:
        return [{"id": number, "url": url} for url, number in self._numbers.items()]
