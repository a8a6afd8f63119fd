"""The conventions of docs/architecture.md that import-linter cannot see."""

import re

import pytest

from tests.support.processes import ROOT
from tests.support.routes import routes

VIEWS = ("runs/*/views.py", "runs/*/views/*.py", "runs/*/forms.py", "runs/*/forms/*.py")
FEATURES = (
    "runs|tables|batches|questions|schedules|accounts|admin|static|usage|notifications|pages|shared"
)


def test_every_route_has_a_name_of_its_own():
    names = [route.name for route in routes()]
    assert all(names) and len(set(names)) == len(names)


@pytest.mark.parametrize(
    ("files", "forbidden"),
    [
        (("templates/**/*.html", "static/*.js", "runs/**/*.py"), rf"[\"'`]/({FEATURES})/"),
        (VIEWS, r"write_lock|\.(delete|update)\(\)|\.save\(\)|objects\.create"),
        (VIEWS, r"get_object_or_404|(Run|Table|Batch|StoredPage|Schedule|SavedQuestion)\.objects"),
    ],
    ids=["no literal path", "views do not write", "lookups go through permissions"],
)
def test_conventions(files, forbidden):
    paths = [p for glob in files for p in ROOT.glob(glob) if p.parent.name != "sandbox"]
    assert len(paths) > 10
    assert [path.name for path in paths if re.search(forbidden, path.read_text())] == []


def test_static_files_are_hashed_and_kept_for_good(page):
    addresses = re.findall(r'"(/static/[^"]+)"', page.get("/runs/new/").text)
    assert len(addresses) > 5
    for address in addresses:
        assert re.match("/static/[0-9a-f]{12}/", address)
        assert "immutable" in page.get(address)["Cache-Control"]
