"""What keeps a large table quick: stored drawings and counts, and work that is done in slices."""

import re
from collections import Counter

import pytest

from runs.models import Answer, Batch, Row, RowDrawing, Run, Status, Table
from runs.tables import batches, counts, drawings, jobs, progress, rebuild
from tests.conftest import steps
from tests.support.queries import sql_sent
from tests.tables.conftest import fields, pay, texts


def grid(page, table):
    return re.search(r'(?s)<tbody id="rows".*</tbody>', page.get(table.get_absolute_url()).text)[0]


def assert_counted(table, **expected):
    kept = Counter(Table.objects.get(pk=table.pk).row_counts)
    assert kept == counts.of(table.rows.all()) and kept >= Counter(expected)


def test_a_finished_table_is_shown_without_reading_cells_or_counting(page, table):
    with sql_sent() as queries:
        text = page.get(table.get_absolute_url()).text
    assert texts(table, "CEO")[0] in text and "3 done" in text
    read = " ".join(queries)
    assert not re.search(
        r'FROM "runs_(cell|run|answer)"|COUNT\(.*?\) \S* ?\S* FROM "runs_row"', read
    )


def test_another_releases_drawings_are_never_shown_and_are_replaced(page, table, settle):
    before = grid(page, table)
    RowDrawing.objects.update(stamp="older", packed=b"in another format")
    assert grid(page, table) == before
    settle()
    assert not drawings.outdated().exists() and grid(page, table) == before


def test_one_drawing_serves_everyone_whatever_the_columns_are_called(
    page, start, colleague, settle
):
    table = start('Company,Note\n"<i>A""</i>",Secret', schema=fields("ceo"))
    settle()
    url = table.get_absolute_url()
    page.post(f"{url}columns/hide/", {"column": 2})
    page.post(f"{url}columns/rename/", {"column": 3, "name": '"><b>'})
    own = grid(page, table)
    assert 'aria-label="Select &lt;i&gt;A&#34;&lt;/i&gt;"' in own and "Secret" not in own
    assert 'data-column="&#34;&gt;&lt;b&gt;"' in own
    page.force_login(colleague)
    assert grid(page, table) == re.sub("<input.*?>", "", own)


def test_the_counts_follow_every_change(page, start, settle):
    table = start()
    url = table.get_absolute_url()
    settle()
    assert_counted(table, all=6, empty=1)
    first, second = table.rows.order_by("id")[:2]
    page.post(f"{url}cells/{first.pk}/1/edit/", {"text": "Mossgate"})
    assert_counted(table, stale=1)
    for action, removed in (("remove", 2), ("remove", 2), ("restore", 0)):
        page.post(f"{url}rows/{action}/", {"row": [first.pk, second.pk]})
        assert_counted(table, all=6 - removed, removed=removed)
        settle()
        assert_counted(table)


def test_a_finished_table_stays_still_while_another_runs(page, table, start, settle):
    url = table.get_absolute_url()
    seen = re.search(r'data-seen="(.*?)"', page.get(url).text)[1]
    other = start()
    settle()
    assert Run.objects.filter(batch__table=other, status="completed")
    assert page.get(url, headers={"HX-Request": "true", "X-Seen": seen}).status_code == 204


def test_a_stop_leaves_the_rest_to_the_worker_and_nothing_more_is_sent(
    start, analyst, seltz, settle, monkeypatch
):
    monkeypatch.setattr(batches, "DROPS_AT_ONCE", 1)
    monkeypatch.setattr(rebuild, "ROWS_AT_ONCE", 2)
    batch = start("Company\n" + "\n".join("ABCDEFGH")).batches.get()
    jobs.step()
    batches.stop(analyst, batch, cancel_under_way=False)
    assert Answer.objects.filter(is_waiting=True).count() == 5
    settle()
    assert [steps(run) for run in batch.runs.all()] == [[Status.QUEUED, Status.CANCELLED]] * 2
    ended = progress.of(Batch.objects.get())
    assert (str(ended), ended.cost, seltz.started) == ("8 not sent", 0, [])


def test_a_row_with_more_cells_than_one_write_takes_is_still_built(start, settle, monkeypatch):
    monkeypatch.setattr(rebuild, "CELLS_AT_ONCE", 1)
    table = start("Company\nQuillfeather", schema=fields("ceo"))
    jobs.step()
    assert texts(table, "Company") == ["Quillfeather"]


@pytest.mark.parametrize("at_once", [1, 3])
def test_a_new_column_reaches_every_row_in_slices(page, table, settle, monkeypatch, at_once):
    monkeypatch.setattr(rebuild, "MARKS_AT_ONCE", at_once)
    pay(page, f"{table.get_absolute_url()}rows/new/", rows="Company,City\nMossgate,Oslo")
    assert Row.objects.filter(is_outdated=True).count() == at_once
    settle()
    assert texts(table, "City") == ["", "", "", "Oslo"] and not jobs.is_due()
