"""The sandbox over HTTP: Seltz's endpoints, and the pages that its answers cite."""

import secrets
import sys
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any
from urllib.parse import unquote, urlsplit

from runs import exactjson
from runs.sandbox.corpus import NOTICE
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
        slug = self.path.removeprefix("/pages/")
        if slug in self.server.sandbox.corpus.pages:
            self.reply(200, self.page(slug), "text/html")
        else:
            self.serve_api()

    do_POST = do_GET

    def serve_api(self) -> None:
        self.reply(*self.answer())

    def answer(self) -> tuple[int, str]:
        try:
            return 200, exactjson.dumps(self.route())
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

    def page(self, slug: str) -> str:
        corpus = self.server.sandbox.corpus
        title = escape(corpus.titles[slug])
        paragraphs = "".join(f"<p>{escape(s.text)}</p>" for s in corpus.pages[slug])
        return (
            '<!doctype html><html lang="en"><meta name="viewport" content="width=device-width">'
            f'<title>{title} (fictional)</title><link rel="stylesheet" href="/static/base.css">'
            f'<main class="narrow"><p class="note">{NOTICE}</p><h1>{title}</h1>{paragraphs}</main>'
        )

    def reply(self, status: int, text: str, kind: str = "application/json", **extra: str) -> None:
        body = text.encode()
        self.send_response(status)
        headers = {
            "content-type": f"{kind}; charset=utf-8",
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
