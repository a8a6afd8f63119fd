"""Large exports, through the real web server."""

import csv
import io
import os
import signal
from contextlib import ExitStack, closing

import httpx
import openpyxl
import pytest

from runs.sharing.downloads import MAX_AT_ONCE
from tests.support import large
from tests.support.large import exporters
from tests.support.processes import Serve, Session, wait_until

pytestmark = pytest.mark.full


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("downloads")
    table = large.make_table(folder)
    server = Serve(folder)
    server.table = table
    yield server
    server.stop()


@pytest.fixture
def session(server):
    with closing(Session(server.url)) as session:
        yield session
    wait_until(lambda: not exporters(server), what="the exports to end")


def test_the_address_answers_with_the_whole_file_as_it_was_asked_for(server, session):
    reply = session.get(f"{server.table}export.csv?trail=1")
    rows = list(csv.DictReader(io.StringIO(reply.content.decode("utf-8-sig"), newline="")))
    assert [row["Company"] for row in rows] == [f"Firm {n}" for n in range(large.ROWS)]
    assert "with-review-trail.csv" in reply.headers["content-disposition"]
    assert reply.headers["x-content-type-options"] == "nosniff"
    book = openpyxl.load_workbook(io.BytesIO(session.get(f"{server.table}export.xlsx").content))
    assert [line[1] for line in book["Data"].values][1:] == [row["Text"] for row in rows]


def test_pages_answer_while_every_place_is_taken_and_a_drop_frees_one(server, session):
    path = f"{server.table}export.csv"
    with ExitStack() as downloads:
        replies = [downloads.enter_context(session.stream("GET", path)) for _ in range(MAX_AT_ONCE)]
        priorities = [os.getpriority(os.PRIO_PROCESS, pid) for pid in exporters(server)]
        assert len(priorities) == MAX_AT_ONCE
        assert min(priorities) > os.getpriority(os.PRIO_PROCESS, server.popen.pid)
        assert session.get("/runs/").status_code == 200
        refused = session.get(path)
        assert refused.status_code == 503 and "Reload this page in a minute" in refused.text
        assert session.get(f"{path}?q=nothing").status_code == 200  # A small one needs no place.
        replies[0].close()
        wait_until(lambda: len(exporters(server)) < MAX_AT_ONCE)
        wait_until(lambda: session.head(path).status_code == 200)


@pytest.mark.parametrize("kind", ["csv", "xlsx"])
def test_a_download_that_fails_half_way_does_not_look_whole(server, session, kind):
    with session.stream("GET", f"{server.table}export.{kind}") as reply:
        chunks = reply.iter_bytes()
        next(chunks)
        os.kill(*exporters(server), signal.SIGKILL)
        with pytest.raises(httpx.TransportError):
            list(chunks)


def test_much_usage_is_exported_as_its_reader_sees_it(server, session):
    fill = """
from django.utils import timezone
from runs.models import Project, Run, User
admin, first = User.objects.get(), Run.id_at(timezone.now())
User.objects.create_user("outsider", password="correct horse battery")
secret = Project.objects.create(name="Secret", owner=admin, is_private=True)
Run.objects.bulk_create(
    Run(id=first - n, seltz_id=n, title="x" * 200, status="completed", cost=1, project=project)
    for n, project in enumerate([secret] + [None] * 2500)
)
"""
    large.shell(server.folder, fill)
    assert "Secret" in session.get("/usage/export.csv").text
    with closing(Session(server.url, "outsider")) as outsider:
        text = outsider.get("/usage/export.csv").text
    assert "Secret" not in text and text.count(f"{server.url}/runs/") == 2500
