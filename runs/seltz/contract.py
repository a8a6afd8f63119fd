"""The server's side of Seltz's REST contract: which requests it takes, and its error body."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any
from urllib.parse import parse_qsl

from runs import exactjson
from runs.seltz.errors import InvalidRequest, Rejected

RUNS_PATH = "/v1/agent/runs"
SANDBOX_HEADER = "x-seltzdash-sandbox"
FORMAT_TYPES = ("text", "json_object", "json_schema")


@dataclass(frozen=True, slots=True)
class Create:
    query: str
    output_schema: dict[str, Any] | None
    effort: str | None
    project: str | None = None


@dataclass(frozen=True, slots=True)
class Fetch:
    urls: list[str]
    timeout_ms: int = 75_000


def read_object(body: bytes, known: Collection[str]) -> dict[str, Any]:
    try:
        data = exactjson.loads(body.decode())
    except ValueError as error:
        raise InvalidRequest(f"The body is not JSON: {error}") from None
    if not isinstance(data, dict):
        raise InvalidRequest("The body must be a JSON object")
    if unknown := [name for name in data if name not in known]:
        raise InvalidRequest(f"Unknown field `{unknown[0][:100]}`")
    return data


def read_create(body: bytes, efforts: Collection[str], takes_project: bool = False) -> Create:
    """Only the dashboard's own API knows projects."""
    data = read_object(body, ("query", "output_schema", "effort", *["project"] * takes_project))
    query, schema, effort = data.get("query"), data.get("output_schema"), data.get("effort")
    if not isinstance(query, str) or not query.strip():
        raise InvalidRequest("`query` must be a string with a question in it")
    if effort is not None and effort not in list(efforts):
        raise InvalidRequest(f"`effort` must be one of {', '.join(efforts)}")
    if schema is not None:
        if not isinstance(schema, dict) or schema.get("type") not in FORMAT_TYPES:
            raise InvalidRequest(f"`output_schema.type` must be one of {', '.join(FORMAT_TYPES)}")
        if schema["type"] == "json_schema" and not isinstance(schema.get("json_schema"), dict):
            raise InvalidRequest("`output_schema.json_schema` must be an object")
    if not isinstance(project := data.get("project"), str | exactjson.Number | None):
        raise InvalidRequest("`project` must be a project’s id or name")
    return Create(query, schema, effort, None if project is None else str(project))


def read_fetch(body: bytes) -> Fetch:
    data = read_object(body, ("urls", "timeout_ms"))
    urls, timeout = data.get("urls"), data.get("timeout_ms")
    if not isinstance(urls, list) or not 1 <= len(urls) <= 20:
        raise InvalidRequest("`urls` must hold 1 to 20 addresses")
    for url in urls:
        is_bare = isinstance(url, str) and url and url == url.strip()
        if not is_bare or len(url.encode()) > 2048 or urls.count(url) > 1:
            raise InvalidRequest("Each address must be distinct, unpadded and of 1 to 2,048 bytes")
    if timeout is None:
        return Fetch(urls)
    digits = timeout.text if isinstance(timeout, exactjson.Number) else ""
    if not (digits.isdecimal() and len(digits) <= 5 and 1000 <= int(digits) <= 75_000):
        raise InvalidRequest("`timeout_ms` must be a whole number from 1,000 to 75,000")
    return Fetch(urls, int(digits))


def read_paging(query_string: str) -> tuple[int, str]:
    """The `limit` and `after` of a list request."""
    params = dict(parse_qsl(query_string, keep_blank_values=True))
    limit, after = params.pop("limit", "20"), params.pop("after", "")
    if params:
        raise InvalidRequest(f"Unknown query parameter `{next(iter(params))[:100]}`")
    if not (limit.isdecimal() and len(limit) <= 3 and 1 <= int(limit) <= 100):
        raise InvalidRequest("`limit` must be a whole number from 1 to 100")
    return int(limit), after


def error_body(error: Rejected) -> dict[str, Any]:
    return {"error": {"code": error.code or error.default_code, "message": error.message}}


def timestamp(moment: datetime | None) -> str | None:
    if moment is None:
        return None
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
