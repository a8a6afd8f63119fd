"""Flower with its default settings, but holding every one of some finished tasks."""

import json
import sys
import time
import uuid

import celery
from flower.app import Flower
from flower.options import default_options
from flower.urls import settings

port, questions = int(sys.argv[1]), json.loads(sys.stdin.read())
default_options.port, default_options.address = port, "127.0.0.1"
default_options.max_tasks, default_options.enable_events = len(questions), False
app = Flower(default_options, celery.Celery(broker="memory://localhost"), **settings)
for number, question in enumerate(questions):
    task, at = str(uuid.uuid4()), time.time() - len(questions) + number
    common = {"uuid": task, "hostname": "worker", "timestamp": at, "local_received": at}
    for kind, details in {
        "received": {"name": "research", "args": repr((question,)), "kwargs": "{}"},
        "started": {},
        "succeeded": {"result": "'ok'", "runtime": 1.5},
    }.items():
        app.events.state.event(common | details | {"type": f"task-{kind}", "clock": number})
del questions
app.start_http_server()
app.io_loop.start()
