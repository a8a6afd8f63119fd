"""A local mail server and a local webhook receiver."""

import email
import email.policy
import json
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from aiosmtpd.controller import Controller

from runs.models import Destination
from tests.support.processes import free_port


class Inbox(list):
    async def handle_DATA(self, server, session, envelope):
        self.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


@pytest.fixture
def inbox(settings, analyst):
    """The analyst's mail."""
    controller = Controller(Inbox(), hostname="127.0.0.1", port=free_port(), server_hostname="test")
    controller.start()
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", controller.port
    analyst.email, analyst.wants_email = "analyst@team.example", True
    analyst.save()
    yield controller.handler
    controller.stop()


SLACK = "/services/T0SECRET/B0SECRET/secret"
DISCORD = "/api/webhooks/245037420704169985/secret-token"
TEAMS = "/workflows/5ec7e7/triggers/manual/paths/invoke"


def status_for(path, body, size):
    """How each service answers, by its documentation."""
    if path.startswith(SLACK):
        return 200 if 0 < len(body.get("text", "")) <= 4000 else 400
    if path.startswith(DISCORD):
        return 204 if 0 < len(body.get("content", "")) <= 2000 else 400
    if path.startswith(TEAMS):
        kinds = [attachment["contentType"] for attachment in body.get("attachments", [])]
        is_card = body["type"] == "message" and kinds == ["application/vnd.microsoft.card.adaptive"]
        return 202 if is_card and size <= 28_000 and re.search("[?&]sig=", path) else 400
    return 200


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        server, size = self.server, int(self.headers["content-length"])
        body = json.loads(self.rfile.read(size))
        status = server.status if server.status != 200 else status_for(self.path, body, size)
        server.calls.append(self)
        server.received += [body] if status < 300 else []
        time.sleep(server.delay)
        self.send_response(status)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def webhook(db):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hook)
    server.received, server.calls, server.status, server.delay = [], [], 200, 0
    server.host = f"127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    Destination.objects.create(name="Hook", url=f"json://{server.host}/secret")
    yield server
    server.shutdown()
    server.server_close()
