import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from runs.models import Cell, Table
from tests.support.forms import hidden

SCHEMA = '{"properties": {"ceo": {}, "deals": {"items": {"properties": {"target": {}}}}}}'
ROWS = "Company,Code\nQuillfeather,007\n,1\nLumenmoss,2\nquillfeather,3\nZephyrquay,4\nPebblewick,5"


def fields(*names):
    return json.dumps({"properties": {name: {} for name in names}})


def pay(page, url, how="all", **form):
    """Preview, and double-click the button that starts it."""
    preview = page.post(url, form | hidden(page.get(url)))
    form.pop("file", None)
    first, _ = (page.post(url, form | hidden(preview) | {"start": how}) for _ in range(2))
    return first


def asked(seltz):
    return [json.loads(seltz.sandbox.get(i)["request"].text)["query"] for i in seltz.started]


def cells(table, column):
    return list(Cell.objects.filter(column__table=table, column__name=column).order_by("row"))


def texts(table, column):
    return [cell.text for cell in cells(table, column)]


@pytest.fixture
def settle(tick):
    return lambda: tick(6, times=6)


@pytest.fixture
def start(page, clock):
    def start(rows=ROWS, how="all", query="About {Company}", schema=SCHEMA):
        file = SimpleUploadedFile("l.csv", rows.encode())
        pay(page, "/tables/new/", how, query=query, output_schema=schema, file=file)
        return Table.objects.order_by("id").last()

    return start


@pytest.fixture
def table(start, settle):
    """Three companies, each with its chief executive."""
    table = start("Company\nQuillfeather\nLumenmoss\nZephyrquay", schema=fields("ceo"))
    settle()
    return table
