"""A typed client for Seltz's Agent API. It never retries: only the caller knows what is safe."""

import contextlib
import time
from collections.abc import Callable, Sequence
from email.utils import parsedate_to_datetime
from typing import Any, TypeVar
from urllib.parse import quote

import httpx

from runs import exactjson
from runs.seltz import errors
from runs.seltz.contract import RUNS_PATH, SANDBOX_HEADER
from runs.seltz.envelope import Envelope, Fetched, ListingPage

T = TypeVar("T")

NOT_CONNECTED = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout, httpx.ProxyError)
MAX_RETRY_AFTER = 3600.0


class Client:
    def __init__(self, base_url: str, api_key: str, timeout: float = 30) -> None:
        self._key = api_key
        # A stuck read is simply asked again, so it need not hold up the others for long.
        self._read_timeout = min(timeout, 10)
        is_local = base_url.startswith(("http://127.0.0.1:", "http://localhost:"))
        self._http = httpx.Client(
            base_url=base_url,
            headers={"x-api-key": api_key, "user-agent": "seltzdash"},
            timeout=httpx.Timeout(timeout, connect=min(timeout, 5)),
            # Plain HTTP on this machine needs no proxy and no certificates, which are slow to load.
            trust_env=not is_local,
            verify=not is_local,
        )
        self.reached_sandbox = False

    def create(self, query: str, output_schema: str = "", effort: str = "") -> Envelope:
        body: dict[str, Any] = {"query": query}
        if output_schema:
            body["output_schema"] = exactjson.loads(output_schema)
        if effort:
            body["effort"] = effort
        return self._call(
            Envelope.read,
            "POST",
            RUNS_PATH,
            content=exactjson.dumps(body),
            headers={"content-type": "application/json"},
        )

    def get(self, run_id: str) -> Envelope:
        return self._call(Envelope.read, "GET", _path(run_id), timeout=self._read_timeout)

    def list(self, limit: int = 20, after: str = "") -> ListingPage:
        params = {"limit": limit} | ({"after": after} if after else {})
        return self._call(
            ListingPage.read, "GET", RUNS_PATH, params=params, timeout=self._read_timeout
        )

    def cancel(self, run_id: str) -> Envelope:
        path = f"{_path(run_id)}/cancel"
        return self._call(Envelope.read, "POST", path, timeout=self._read_timeout)

    def fetch(
        self, urls: Sequence[str], seconds: int = 75, patience: float = 80
    ) -> dict[str, Fetched]:
        """Seltz gives each page `seconds`, side by side. We give the whole call `patience`."""
        body = {"urls": urls, "timeout_ms": seconds * 1000}
        timeout = httpx.Timeout(patience, connect=5)
        return self._call(Fetched.read_all, "POST", "/v1/fetch", json=body, timeout=timeout)

    def _call(self, read: Callable[[Any], T], method: str, path: str, **options: Any) -> T:
        try:
            reply = self._http.request(method, path, **options)
        except NOT_CONNECTED as error:
            raise errors.Unreachable(self._safe(f"No connection: {error}")) from None
        except httpx.TimeoutException:
            raise errors.Uncertain("No answer in time") from None
        except httpx.HTTPError as error:
            raise errors.Uncertain(f"The connection broke ({type(error).__name__})") from None
        self.reached_sandbox = SANDBOX_HEADER in reply.headers
        if not reply.is_success:
            raise self._error(reply)
        try:
            return read(exactjson.loads(reply.text))
        except ValueError:
            request_id = self._safe(reply.headers.get("x-request-id", ""))
            raise errors.Uncertain("The reply was unreadable", request_id=request_id) from None

    def _error(self, reply: httpx.Response) -> errors.SeltzError:
        kind: type[errors.SeltzError] = errors.Uncertain
        code, message = "", f"HTTP {reply.status_code} {reply.reason_phrase}"
        if reply.is_client_error and reply.status_code not in (408, 499):
            kind = rejection = errors.BY_STATUS.get(reply.status_code, errors.Rejected)
            code = rejection.default_code
        with contextlib.suppress(ValueError, LookupError, TypeError):
            error = exactjson.loads(reply.text)["error"]
            code, message = str(error["code"]), str(error["message"])
        return kind(
            self._safe(message),
            code=self._safe(code),
            request_id=self._safe(reply.headers.get("x-request-id", "")),
            retry_after=_seconds(reply.headers.get("retry-after", "")),
        )

    def _safe(self, text: str) -> str:
        """Errors go to pages and logs, and a server may quote the key that it refuses."""
        return exactjson.storable(text.replace(self._key, "[key]"))[:1000]


def _path(run_id: str) -> str:
    return f"{RUNS_PATH}/{quote(run_id, safe='')}"


def _seconds(retry_after: str) -> float:
    """`Retry-After` holds either seconds or a date."""
    try:
        if retry_after.replace(".", "", 1).isdecimal():
            seconds = float(retry_after)
        else:
            seconds = parsedate_to_datetime(retry_after).timestamp() - time.time()
    except ValueError:
        return 0
    return min(max(seconds, 0), MAX_RETRY_AFTER)
