"""Sorting, filtering and arranging, across all of a table's pages."""

import re

import pytest

from runs.models import Row, Table
from runs.tables import jobs
from runs.tables.view import View
from tests.support.tables import start_batch

SIZES = ["9", "", "1,200", "n/a", "80", *map(str, range(100, 160))]


@pytest.fixture
def url(analyst, clock):
    rows = "A\tSize\tNote\n" + "".join(f"Firm {at}\t{s}\t<b>É{at}\n" for at, s in enumerate(SIZES))
    table = start_batch(analyst, rows).table
    while jobs.step():
        pass
    return table.get_absolute_url()


def firms(page, url):
    return list(map(int, re.findall(r">Firm (\d+)</a>", page.get(url).text)))


def headings(page, url):
    return re.findall(r'class="column".*?title="(.*?)"', page.get(url).text)


def test_numbers_sort_as_numbers_and_empty_cells_come_last(page, url):
    assert firms(page, f"{url}?sort=2")[:3] == [0, 4, 5]
    assert firms(page, f"{url}?sort=2&page=2")[-3:] == [2, 3, 1]
    assert firms(page, f"{url}?sort=-2")[:2] == [2, 64]
    assert firms(page, f"{url}?sort=-2&page=2")[-3:] == [0, 3, 1]


@pytest.mark.parametrize(
    ("query", "found"),
    [("c2=>158", [2, 64]), ("c2=1200", [2]), ("c2=<=80&c3=é4", [4]), ("c2==", [1]), ("c1=%25", [])],
)
def test_filters(page, url, query, found):
    assert firms(page, f"{url}?{query}") == found


@pytest.mark.parametrize("query", ["sort=99", "sort=--", "show=x", "page=0", "c9=x", "c1=%00"])
def test_an_odd_address_still_shows_the_table(page, url, query):
    assert firms(page, f"{url}?{query}") and "<b>" not in page.get(f"{url}?{query}").text


def test_columns_move_hide_and_keep_their_names_apart(page, url):
    page.post(f"{url}columns/left/", {"column": 3})
    page.post(f"{url}columns/left/", {"column": 3})
    page.post(f"{url}columns/hide/", {"column": 4})
    assert headings(page, url) == ["A", "Note", "Size"]
    clash = page.post(f"{url}columns/rename/", {"column": 3, "name": " size"}, follow=True)
    assert "Another column is called" in clash.text


def test_the_next_row_to_review_is_found_on_any_page(page, url):
    rows = list(Row.objects.order_by("id").values_list("id", flat=True))
    Row.objects.filter(pk__in=[rows[3], rows[60]]).update(needs_review=True)
    assert page.get(f"{url}next/?after={rows[49]}").url == f"{url}?page=2#first-{rows[60]}"
    assert page.get(f"{url}next/?after={rows[-1]}").url == f"{url}?page=1#first-{rows[3]}"
    assert page.get(f"{url}next/?after={rows[50]}&back").url == f"{url}?page=1#last-{rows[3]}"


@pytest.mark.parametrize("sort", ["2", "-2"])
def test_rows_without_cells_come_last_in_a_sorted_view(page, url, sort):
    unbuilt = Row.objects.order_by("id")[4]
    unbuilt.cells.all().delete()
    ids = [
        re.findall(r'<tr id="row-(\d+)', page.get(f"{url}?sort={sort}&page={n}").text) for n in "12"
    ]
    assert len({*ids[0], *ids[1]}) == len(SIZES) and ids[1][-1] == str(unbuilt.pk)


@pytest.mark.parametrize(
    "asked", [{}, {"sort": "-2"}, {"c2": "1"}, {"sort": "2", "c1": "1", "c3": "é"}]
)
def test_any_stretch_of_a_view_is_that_of_the_whole(page, url, asked):
    page.post(f"{url}rows/remove/", {"row": Row.objects.order_by("id")[10].pk})
    view = View.of(Table.objects.get(), asked)
    whole = view.row_ids()
    assert sorted(whole) == sorted(row.pk for row in view.rows()) and view.count() == len(whole)
    for start in range(len(whole)):
        assert view[start : start + 2] == whole[start : start + 2]


def test_a_filter_finds_the_end_of_a_long_text(page, analyst, clock):
    table = start_batch(analyst, f"A\tNote\nFirm 1\t{'long ' * 30}Tail\nFirm 2\tshort").table
    jobs.step()
    assert firms(page, f"{table.get_absolute_url()}?c2=tail") == [1]


def test_a_column_of_short_numbers_has_room_for_its_heading(page, analyst, clock):
    table = start_batch(analyst, "A\tEmployees\nFirm 1\t12").table
    jobs.step()
    assert 'id="heading-2" class="w-s right"' in page.get(table.get_absolute_url()).text
