"""Starting, trying and stopping a table's batches, and what each pays for."""

import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext

from runs.models import AT_SELTZ, Batch, Body, Run, Schema, Table, Team
from runs.tables import progress
from tests.conftest import fresh
from tests.support.forms import hidden
from tests.tables.conftest import ROWS, asked, cells, fields, pay, texts


def numbered(count, more=""):
    return "Company\n" + "".join(f"Firm {number}{more}\n" for number in range(count))


def link(page, table, name):
    return re.search(rf'id="{name}-\d+" href="(.*?)"', page.get(table.get_absolute_url()).text)[1]


def test_a_preview_spends_nothing_and_an_edit_after_it_is_previewed_again(page):
    form = {"query": "About {Company}", "rows": ROWS, "token": "t"}
    preview = page.post("/tables/new/", form)
    for words in (
        "4 questions, for about $2.00",
        "Skipped: no Company",
        "1 question repeats another",
    ):
        assert words in preview.text
    assert "note bad" not in preview.text
    edited = page.post("/tables/new/", form | hidden(preview) | {"start": "all", "effort": "max"})
    assert "about $8.00" in edited.text and not Table.objects.exists()


def test_a_mistake_keeps_the_file(page):
    upload = SimpleUploadedFile("list.csv", ROWS.encode())
    refused = page.post("/tables/new/", {"query": "About {Firm}", "file": upload})
    assert "The columns are {Company}, {Code}" in refused.text
    assert "4 questions" in page.post("/tables/new/", hidden(refused) | {"query": "{Company}"}).text


def test_try_three_and_then_the_rest(start, page, settle, seltz):
    table = start(how="trial")
    settle()
    assert len(seltz.started) == 3
    pay(page, link(page, table, "rest"))
    settle()
    assert sorted(asked(seltz)) == [
        f"About {name}" for name in ("Lumenmoss", "Pebblewick", "Quillfeather", "Zephyrquay")
    ]
    assert texts(table, "Code") == ["007", "1", "2", "3", "4", "5"]
    both = "Gearwhittle Labs; Tinwren Sensors"
    assert texts(table, "Deals › Target") == [both, "", "", both, "Mooringbird Depots", ""]
    assert [cell.status for cell in cells(table, "CEO")] == [
        "",
        "Skipped: no Company",
        "",
        "",
        "",
        "",
    ]


def test_without_a_schema_a_cell_holds_the_opening_of_its_report(start, settle):
    table = start(schema="")
    settle()
    assert "Quillfeather" in texts(table, "Report")[0] and "[" not in texts(table, "Report")[0]


def test_a_schema_is_stored_once(start, settle):
    start(numbered(6), schema=fields("a_rare_field"))
    settle()
    assert Schema.objects.count() <= 2  # As it was sent, and as Seltz echoed it.
    assert not Body.objects.filter(reply__contains='"properties').exists()
    assert not Body.objects.filter(reply__contains='\\"properties').exists()
    assert all("a_rare_field" in body.output_schema for body in Body.objects.all())


def test_a_batch_neither_starves_others_nor_floods_the_list(start, ask, colleague, tick, page):
    Team.change(batch_concurrency=5)
    start(numbered(30)), start(numbered(30, " Ltd"))
    tick(times=2)
    single = ask(by=colleague)
    tick()
    assert fresh(single).status in AT_SELTZ
    assert [b.runs.filter(status__in=AT_SELTZ).count() for b in Batch.objects.all()] == [5, 5]
    assert page.get("/runs/").text.count("data-run=") == 1
    tick()
    found = page.get("/runs/?q=Ltd").text
    assert (found.count("data-table="), found.count("data-run=")) == (1, 0)


@pytest.mark.parametrize("by_hand", [True, False])
def test_out_of_credit_it_pauses(start, page, tick, settle, seltz, by_hand):
    seltz.fail("create", "", "402")
    url = start(numbered(10)).get_absolute_url()
    tick(times=10)
    assert "Paused" in page.get(url).text and seltz.calls.count("create") == 2
    batch = Batch.objects.get()
    page.post(f"{batch.get_absolute_url()}resume/") if by_hand else tick(25, times=12)
    settle()
    assert progress.of(batch).done == 10 and "Paused" not in page.get(url).text


@pytest.mark.parametrize(
    ("under_way", "said"),
    [("keep", "2 done, 7 not sent"), ("cancel", "2 cancelled after starting, 7 not sent")],
)
def test_stopping_counts_what_seltz_was_sent(start, page, tick, settle, seltz, under_way, said):
    Team.change(batch_concurrency=2)
    table = start(numbered(9))
    tick(times=3)
    stop = link(page, table, "stop")
    assert "2 under way" in page.get(stop).text
    page.post(stop, {"under_way": under_way})
    settle()
    assert f"{said}." in page.get(table.get_absolute_url()).text
    assert len(seltz.started) == 2 and progress.of(Batch.objects.get()).cost == 1
    pay(page, link(page, table, "rest"))
    tick(6, times=15)
    assert len(asked(seltz)) == len(set(asked(seltz))) == 9


def test_stopping_before_the_worker_has_come_sends_nothing(start, page, settle, seltz):
    table = start(numbered(5))
    page.post(link(page, table, "stop"))
    settle()
    assert seltz.started == [] and "5 not sent" in page.get(table.get_absolute_url()).text


def test_a_second_tab_cannot_pay_for_the_same_rows(start, page, settle, seltz):
    table = start(numbered(5), "trial")
    settle()
    rest = link(page, table, "rest")
    other_tab = hidden(page.get(rest)) | {"start": "all"}
    pay(page, rest)
    for _ in range(2):  # Before the worker has seen it, and after it has ended.
        assert "Nothing was" in page.post(rest, other_tab).text
        settle()
    assert len(seltz.started) == 5


def test_a_batch_watched_to_its_end_leaves_nothing_unread(start, page, settle):
    url = start().get_absolute_url()
    settle()
    assert 'data-unread="0"' in page.get(url, headers={"HX-Request": "true"}).text


def test_only_its_owner_changes_a_table(table, page, colleague):
    page.force_login(colleague)
    url, batch, row = table.get_absolute_url(), Batch.objects.get(), table.rows.first()
    changes = ["questions/new", "rows/new", "more", "refresh", "rename", "rows/remove"]
    changes += ["columns/hide", f"cells/{row.pk}/1/edit"]
    paths = [f"{url}{c}/" for c in changes] + [
        f"{batch.get_absolute_url()}{c}/" for c in ("stop", "resume")
    ]
    form = {"column": 2, "name": "Mine", "row": row.pk}
    assert {path for path in paths if page.post(path, form).status_code != 403} == set()
    assert page.get(url).status_code == 200


def test_a_batch_over_the_limit_is_refused_whole_but_can_be_tried(start, tick):
    assert start(numbered(501)) is None
    start(numbered(501), "trial")
    tick(times=3)
    assert Run.objects.count() == 3


def test_its_money_counts_from_the_moment_that_it_starts(start, page):
    start(numbered(300))
    assert "$150.00" in page.get("/usage/").text
    start(numbered(300, " Ltd"))
    assert Table.objects.count() == 1


@pytest.mark.parametrize("path", ["", "?sort=-2&c1=quill", "refresh/"])
def test_the_number_of_queries_does_not_grow_with_the_rows(start, page, settle, path):
    def queries_for(count):
        table = start("Company\n" + "".join(f"Quillfeather {n} of {count}\n" for n in range(count)))
        settle()
        with CaptureQueriesContext(connection) as queries:
            assert page.get(table.get_absolute_url() + path).text.count(f" of {count}") >= count
        return len(queries)

    assert queries_for(15) <= queries_for(2)


def test_the_command(tmp_path, analyst, viewer, capsys, settle, seltz):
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
        (["--user", "analyst", "--refresh"], "Give FILE and --query"),
    ]:
        with pytest.raises(CommandError, match=message):
            call_command(*command, *more)
    assert not Batch.objects.exists()
    call_command(*command, "--user", "analyst", "--effort", "low")
    settle()
    assert list(Run.objects.values_list("owner", "effort")) == [(analyst.pk, "low")] * 4
    rows.write_text("company\nLUMENMOSS\nCindervale")
    for more, paid in [([rows], 5), (["--query", "Who runs {Company}?"], 10), (["--refresh"], 20)]:
        call_command("batch", *more, "--table", Table.objects.get().pk, "--user", "analyst")
        settle()
        assert len(seltz.started) == paid


def test_a_report_cell_shows_that_its_claims_are_marked(start, settle, page):
    table = start("Company\nMuddlesum\nBumblegale", schema="")
    settle()
    url = table.get_absolute_url()
    assert "A figure in the report needs review" not in page.get(url).text
    page.post(f"{url}check/", hidden(page.get(f"{url}check/")))
    settle(), settle()
    listed = page.get(f"{url}?show=review").text
    assert "Muddlesum" in listed and "A figure in the report needs review" in listed
    assert "Bumblegale" not in listed  # One of its claims has no passage, but no figure is missing.
    cell = cells(table, "Report")[0]
    panel = f"{url}cells/{cell.row_id}/{cell.column.key}/"
    marks = re.findall(r'href="([^"]+)#claim-(\d+)">.*?<span>(.*?)</span>', page.get(panel).text)
    assert "$178m is not on the cited page" in [words for _, _, words in marks]

    for run, number, _ in marks:
        page.post(f"{run}claims/{number}/", {"verdict": "wrong", "correction": "It was less."})
    settle()
    assert cells(table, "Report")[0].states == "wrong"
    assert "The team marked a claim wrong" in page.get(url).text
    assert re.search(r"<del>[^<]*\$178m.*?</del>.*?It was less", page.get(panel).text)


def test_a_hidden_column_makes_no_row_need_review(start, settle, page):
    table = start("Company\nQuillfeather\nLumenmoss", schema=fields("ceo", "profitable"))
    settle()
    url, column = table.get_absolute_url(), table.columns.get(name="Profitable")
    page.post(f"{url}check/", hidden(page.get(f"{url}check/")))
    for change, count in (("show", 2), ("hide", 0), ("show", 2)):
        page.post(f"{url}columns/{change}/", {"column": column.key})
        settle(), settle()
        assert Table.objects.get().row_counts.get("review", 0) == count
