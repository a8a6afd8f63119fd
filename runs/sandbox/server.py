"""The sandbox over HTTP: Seltz's endpoints, and the pages that its answers cite."""

import secrets
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import unquote, urlsplit

from runs import exactjson
from runs.sandbox import corpus, documents, pages
from runs.sandbox.service import EFFORTS, Sandbox
from runs.seltz import contract, errors


class Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, sandbox: Sandbox, port: int = 0, key: str = "") -> None:
        """With no `key`, any key is good."""
        super().__init__(("127.0.0.1", port), Handler)
        self.sandbox, self.key = sandbox, key
        self.url = f"http://127.0.0.1:{self.server_port}"
        sandbox.pages_url = sandbox.pages_url or f"{self.url}/pages"

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Server

    def do_GET(self) -> None:
        self.body = self.rfile.read(int(self.headers.get("content-length", 0)))
        path = urlsplit(self.path).path
        if path.startswith("/pages/"):
            self.serve_page(path.removeprefix("/pages/"))
        else:
            self.serve_api()

    do_POST = do_GET

    def serve_page(self, slug: str) -> None:
        sandbox = self.server.sandbox
        page = pages.find(sandbox.world.companies, sandbox.pages_url, slug)
        if slug == documents.STYLESHEET:
            self.reply(200, (corpus.DATA / slug).read_text(), "text/css")
        elif page.slug != slug:
            self.reply(301, "", "text/plain", location=page.slug)
        elif page.is_pdf:
            self.reply(200, documents.pdf(page), "application/pdf")
        else:
            self.reply(page.status, documents.html(page), "text/html")

    def serve_api(self) -> None:
        self.reply(*self.answer())

    def answer(self) -> tuple[int, str]:
        sandbox, path = self.server.sandbox, urlsplit(self.path).path
        if sandbox.pace and path != "/v1/fetch":  # A fetch takes as long as its pages do.
            sandbox.sleep(sandbox.pace.call())
        creates = (self.command, path) == ("POST", contract.RUNS_PATH)
        try:
            return 201 if creates else 200, exactjson.dumps(self.route())
        except errors.Rejected as error:
            return error.status, exactjson.dumps(contract.error_body(error))

    def route(self) -> dict[str, Any]:
        key, sandbox, url = self.headers.get("x-api-key"), self.server.sandbox, urlsplit(self.path)
        if not key or self.server.key not in ("", key):
            raise errors.Unauthenticated("The API key is missing or wrong")
        match self.command, *map(unquote, url.path.split("/")[1:]):
            case "POST", "v1", "agent", "runs":
                return sandbox.create(contract.read_create(self.body, EFFORTS))
            case "GET", "v1", "agent", "runs":
                return sandbox.page(*contract.read_paging(url.query))
            case "GET", "v1", "agent", "runs", run_id:
                return sandbox.get(run_id)
            case "POST", "v1", "agent", "runs", run_id, "cancel":
                return sandbox.cancel(run_id)
            case "POST", "v1", "fetch":
                return sandbox.fetch(contract.read_fetch(self.body))
        raise errors.NotFound("No such endpoint")

    def reply(
        self, status: int, content: str | bytes, kind: str = "application/json", **extra: str
    ) -> None:
        body = content
        if isinstance(body, str):
            body, kind = body.encode(), f"{kind}; charset=utf-8"
        self.send_response(status)
        headers = {
            "content-type": kind,
            "content-length": str(len(body)),
            "x-request-id": f"sandbox_req_{secrets.token_hex(6)}",
            contract.SANDBOX_HEADER: "1",
            **({"retry-after": "1"} if status == 429 else {}),
        }
        for name, value in (headers | extra).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        """A request a second would drown the dashboard's own log."""
