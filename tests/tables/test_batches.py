import csv
import io
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from runs.models import AT_SELTZ, Batch, Run, Team
from tests.conftest import fresh
from tests.support.forms import hidden

SCHEMA = '{"properties": {"ceo": {}, "deals": {"items": {"properties": {"target": {}}}}}}'
ROWS = "Company,Code\nQuillfeather,007\n,1\nLumenmoss,2\nquillfeather,3\nZephyrquay,4\nPebblewick,5"


@pytest.fixture
def start(page, clock):
    def start(rows=ROWS, how="all", query="About {Company}", schema=SCHEMA):
        form = {"query": query, "output_schema": schema} | hidden(page.get("/batches/new/"))
        preview = page.post(
            "/batches/new/", form | {"file": SimpleUploadedFile("l.csv", rows.encode())}
        )
        for _ in range(2):  # A double click.
            page.post("/batches/new/", form | hidden(preview) | {"start": how})
        return Batch.objects.order_by("id").last()

    return start


def act(page, batch, button):
    """Double-click it, and return what was sent."""
    shown = page.get(batch.get_absolute_url())
    sent = re.search(rf'id="{button}".*? action="(.*?)"', shown.text)[1], hidden(shown, button)
    for _ in range(2):
        page.post(*sent)
    return sent


def exported(page, batch):
    content = page.get(f"{batch.get_absolute_url()}export.csv").content
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"))))


def numbered(count, more=""):
    return "Company\n" + "".join(f"Firm {number}{more}\n" for number in range(count))


def test_a_preview_spends_nothing_and_an_edit_after_it_is_previewed_again(page):
    form = {"query": "About {Company}", "rows": ROWS, "token": "t"}
    preview = page.post("/batches/new/", form)
    for words in ("4 questions, for about $2.00", "Skipped: no Company", "Repeats line 2"):
        assert words in preview.text
    edited = page.post("/batches/new/", form | hidden(preview) | {"start": "all", "effort": "max"})
    assert "about $8.00" in edited.text and not Run.objects.exists()


def test_a_mistake_keeps_the_file(page):
    upload = SimpleUploadedFile("list.csv", ROWS.encode())
    refused = page.post("/batches/new/", {"query": "About {Firm}", "file": upload})
    assert "The columns are {Company}, {Code}" in refused.text
    assert (
        "4 questions" in page.post("/batches/new/", hidden(refused) | {"query": "{Company}"}).text
    )


def test_try_three_release_the_rest_and_export_in_input_order(start, page, tick, seltz):
    batch = start(how="trial")
    tick(6, times=4)
    assert len(seltz.started) == 3
    act(page, batch, "release")
    tick(6, times=4)
    assert (len(seltz.started), Batch.objects.count()) == (4, 1)
    rows = exported(page, batch)
    assert [(row["Code"], row["target"], row["Status"]) for row in rows] == [
        ("'007", "Gearwhittle Labs", "completed"),
        ("'007", "Tinwren Sensors", "completed"),
        ("1", "", "skipped"),
        ("2", "", "completed"),
        ("3", "Gearwhittle Labs", "completed"),
        ("3", "Tinwren Sensors", "completed"),
        ("4", "Mooringbird Depots", "completed"),
        ("5", "", "completed"),
    ]
    assert rows[0]["ceo (sources)"].endswith("quillfeather-robotics-profile")
    assert (
        'data-field="deals.1.target" data-grounding="cited"'
        in page.get(batch.get_absolute_url()).text
    )


def test_without_a_schema_the_export_holds_each_report(start, page, tick):
    batch = start(schema="")
    tick(6, times=4)
    row = exported(page, batch)[0]
    assert "Port Marlowe, Examplia [1]" in row["Report"] and row["Sources"].startswith("[1] http")


def test_a_batch_neither_starves_others_nor_floods_the_list(start, ask, colleague, tick, page):
    Team.change(batch_concurrency=5)
    first, second = start(numbered(30)), start(numbered(30, " Ltd"))
    tick()
    single = ask(by=colleague)
    tick()
    assert fresh(single).status in AT_SELTZ
    assert [batch.runs.filter(status__in=AT_SELTZ).count() for batch in (first, second)] == [5, 5]
    assert page.get("/runs/").text.count("data-run=") == 1
    assert page.get("/runs/?q=Ltd").text.count("data-run=") == 30


@pytest.mark.parametrize("by_hand", [True, False])
def test_out_of_credit_it_pauses(start, page, tick, seltz, by_hand):
    seltz.fail("create", "", "402")
    batch = start(numbered(10))
    tick(times=10)
    assert "Paused" in page.get(batch.get_absolute_url()).text
    assert seltz.calls.count("create") == 2
    act(page, batch, "resume") if by_hand else tick(25, times=12)
    tick(6, times=4)
    assert set(batch.runs.values_list("status", flat=True)) == {"completed"}
    assert "Paused" not in page.get(batch.get_absolute_url()).text


def test_cancel_the_rest_then_retry_the_failed(start, page, tick, seltz):
    Team.change(batch_concurrency=2)
    batch = start("Company\n[sandbox: failed timeout] [sandbox: 0s]\n" + numbered(9)[8:])
    tick(times=2)
    act(page, batch, "stop")
    tick(times=4)
    assert {row["Status"] for row in exported(page, batch)} == {"failed", "cancelled"}
    paid = len(seltz.started)
    assert paid == batch.runs.exclude(cost=0).count() <= 3
    retry = act(page, batch, "retry")
    tick(times=4)
    page.post(*retry)  # Resent, after it failed again.
    tick()
    assert len(seltz.started) == paid + 1


def test_a_second_tab_cannot_pay_for_the_same_rows(start, page, tick, seltz):
    batch = start(numbered(5), "trial")
    url = batch.get_absolute_url()
    other_tab = hidden(page.get(url), "release")
    act(page, batch, "release"), act(page, batch, "stop")
    assert "Nothing was done or spent" in page.post(f"{url}run/", other_tab).text
    tick(6, times=4)
    assert seltz.started == []


def test_a_batch_watched_to_its_end_leaves_nothing_unread(start, page, tick):
    url = start().get_absolute_url()
    tick(6, times=4)
    assert 'data-unread="0"' in page.get(url, headers={"HX-Request": "true"}).text


def test_only_its_owner_changes_a_batch(start, page, colleague):
    batch = start()
    page.force_login(colleague)
    for action in ("run", "retry", "cancel", "resume"):
        assert page.post(f"{batch.get_absolute_url()}{action}/").status_code == 403


def test_a_batch_over_the_limit_is_refused_whole_but_can_be_tried(start):
    assert start(numbered(501)) is None and not Run.objects.exists()
    assert start(numbered(501), "trial").runs.count() == 3


@pytest.mark.parametrize("path", ["", "export.csv?trail=1"])
def test_the_number_of_queries_does_not_grow_with_the_rows(start, page, tick, path):
    def queries_for(count):
        batch = start("Company\n" + "".join(f"Quillfeather {n} of {count}\n" for n in range(count)))
        tick(6, times=4)
        page.post(f"{batch.get_absolute_url()}check/")
        tick()
        for run in batch.runs.all():
            page.post(f"/runs/{run.id}/value/?key=ceo", {"verdict": "confirmed"})
        with CaptureQueriesContext(connection) as queries:
            text = page.get(batch.get_absolute_url() + path).text
        assert text.lower().count("confirmed by analyst") >= count
        return len(queries)

    assert queries_for(15) <= queries_for(2)


def test_the_command(tmp_path, analyst, viewer, capsys):
    (rows := tmp_path / "rows.csv").write_text(ROWS)
    (schema := tmp_path / "schema.json").write_text('{"type": "objekt"}')
    command = ["batch", rows, "--query", "About\n{company}"]
    call_command(*command, "--dry-run")
    assert capsys.readouterr().out.splitlines()[:2] == ["About Quillfeather", "About Lumenmoss"]
    for more, message in [
        ([], "--user"),
        (["--user", "nobody"], "no active user"),
        (["--user", "viewer"], "may not start"),
        (["--user", "analyst", "--schema", schema], "At type"),
    ]:
        with pytest.raises(CommandError, match=message):
            call_command(*command, *more)
    assert not Batch.objects.exists()
    call_command(*command, "--user", "analyst", "--effort", "low")
    assert list(Run.objects.values_list("owner", "effort")) == [(analyst.pk, "low")] * 4
