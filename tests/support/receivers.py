"""A local mail server and a local webhook receiver."""

import email
import email.policy
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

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


class Hook(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.received += [body] if self.server.status == 200 else []
        self.send_response(self.server.status)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def webhook(db):
    server = HTTPServer(("127.0.0.1", 0), Hook)
    server.received, server.status = [], 200
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    Destination.objects.create(name="Hook", url=f"json://127.0.0.1:{server.server_port}/secret")
    yield server
    server.shutdown()
    server.server_close()
