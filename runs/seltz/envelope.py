"""Seltz's run envelope, read so that every form the contract leaves open comes out the same."""

import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from runs import exactjson

STOP_REASONS = {
    "completed": ("finished", "budget_reached", "timeout"),
    "failed": ("budget_reached", "timeout", "invalid_output", "internal_error"),
    "cancelled": ("cancelled",),
}


@dataclass(frozen=True, slots=True)
class Source:
    id: int | None
    url: str

    @property
    def anchor(self) -> str:
        """Its place on a page. A citation of a source that is not listed has only its address."""
        return f"source-{self.id or f'x{zlib.crc32(self.url.encode())}'}"


@dataclass(frozen=True, slots=True)
class Output:
    text: str
    structured: str
    """JSON text, which may be broken. Empty when Seltz sent none."""
    sources: list[Source]
    grounding: dict[str, list[Source]]

    @property
    def urls(self) -> dict[int, str]:
        return urls_by_id(self.sources)


def urls_by_id(sources: Iterable[Source]) -> dict[int, str]:
    return {source.id: source.url for source in sources if source.id is not None}


@dataclass(frozen=True, slots=True)
class Envelope:
    id: str
    status: str
    stop_reason: str
    created_at: datetime | None
    started_at: datetime | None
    completed_at: datetime | None
    query: str
    output_schema: str
    effort: str
    data: dict[str, Any]

    @classmethod
    def read(cls, data: Any) -> "Envelope":
        """Raise ValueError only when there is no id: everything else can be done without."""
        data = _object(data)
        request = _object(data.get("request"))
        if not _has_id(data):
            raise ValueError("a run without an id")
        return cls(
            id=_text(data["id"]),
            status=_text(data.get("status"))[:40].lower(),
            stop_reason=_text(data.get("stop_reason"))[:40].lower(),
            created_at=_time(data.get("created_at")),
            started_at=_time(data.get("started_at")),
            completed_at=_time(data.get("completed_at")),
            query=_text(request.get("query")),
            output_schema=_json_text(request.get("output_schema") or None),
            effort=_text(request.get("effort"))[:40].lower(),
            data=data,
        )

    @property
    def output(self) -> Output:
        output = _object(self.data.get("output"))
        grounding: dict[str, list[Source]] = {}
        for entry in _objects(output.get("grounding")):
            grounding.setdefault(_text(entry.get("field")), []).extend(
                _source(citation, "source_id") for citation in _objects(entry.get("citations"))
            )
        return Output(
            text=_text(output.get("text")),
            structured=_json_text(output.get("structured")),
            sources=[_source(source, "id") for source in _objects(output.get("sources"))],
            grounding=grounding,
        )


@dataclass(frozen=True, slots=True)
class ListingPage:
    runs: list[Envelope]
    next: str

    @classmethod
    def read(cls, data: Any) -> "ListingPage":
        # An empty page is evidence that a run did not start, so it must really be a page.
        if not isinstance(data, dict) or (data and not data.keys() & {"runs", "next"}):
            raise ValueError("not a page of runs")
        if not isinstance(data.get("runs") or [], list):
            raise ValueError("not a list of runs")
        entries = [entry for entry in _objects(data.get("runs")) if _has_id(entry)]
        return cls([Envelope.read(entry) for entry in entries], _text(data.get("next")))


@dataclass(frozen=True, slots=True)
class Fetched:
    is_ok: bool
    """Seltz bills these, even where the site answered with an error page."""
    markdown: str
    http_status: int | None
    final_url: str
    error_code: str
    error_message: str

    @classmethod
    def read(cls, entry: dict[str, Any]) -> "Fetched":
        error, status = _object(entry.get("error")), _text(entry.get("http_status_code"))
        return cls(
            is_ok=entry.get("status") == "ok",
            markdown=_text(entry.get("markdown")),
            http_status=int(status) if len(status) == 3 and status.isdecimal() else None,
            final_url=_text(entry.get("final_url")),
            error_code=_text(error.get("code")),
            error_message=_text(error.get("message")),
        )

    @classmethod
    def read_all(cls, data: Any) -> dict[str, "Fetched"]:
        """By the address that was asked for."""
        results = _objects(_object(data).get("results"))
        return {_text(entry.get("requested_url")): cls.read(entry) for entry in results}


def _has_id(entry: dict[str, Any]) -> bool:
    return 0 < len(_text(entry.get("id"))) <= 255


def _object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _text(value: Any) -> str:
    return str(value) if isinstance(value, str | int | exactjson.Number) else ""


def _json_text(value: Any) -> str:
    """A JSON-encoded field may arrive as a string or as the value itself."""
    if value is None:
        return ""
    return value if isinstance(value, str) else exactjson.dumps(value)


def _source(entry: dict[str, Any], id_key: str) -> Source:
    digits = _text(entry.get(id_key))
    number = int(digits) if digits.isdecimal() and len(digits) < 10 else None
    return Source(number, _text(entry.get("url")).strip())


def _time(value: Any) -> datetime | None:
    try:
        moment = datetime.fromisoformat(_text(value).upper())
    except ValueError:
        return None
    if not 2000 <= moment.year <= 2200:  # Such as the epoch, standing in for "unset".
        return None
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
