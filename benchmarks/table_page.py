"""A page of a large table, in alternation with Datasette on the same values."""

import sqlite3
import statistics
from contextlib import closing

from benchmarks import peer_figures
from benchmarks.measure import Browser, report
from benchmarks.site import Site
from tests.support.processes import free_port

ROUNDS = 40
# Our query, and Datasette's. Column 7 holds numbers, and column 5 names.
CASES = {
    "first": ("", ""),
    "sorted by a number": ("sort=-7", "_sort_desc=c7"),
    "sorted by a text": ("sort=5", "_sort=c5"),
    "filtered": ("c5=a", "c5__contains=a"),
    "filtered to a few rows": ("c5=x0000q", "c5__contains=x0000q"),
}
VALUES = """
import json
from runs.models import Cell
cells = Cell.objects.order_by("row", "column").values_list("number", "text")
print(json.dumps([text if number is None else number for number, text in cells]))
"""


def copy_for_datasette(site, path):
    values, names = site.shell(VALUES), [f"c{key}" for key in range(1, 21)]
    with closing(sqlite3.connect(path)) as file, file:
        file.execute(f"CREATE TABLE firms ({', '.join(names)})")
        rows = (values[at : at + len(names)] for at in range(0, len(values), len(names)))
        file.executemany(f"INSERT INTO firms VALUES ({', '.join('?' * len(names))})", rows)


def measure(folder, database, scale=1.0):
    count, port = int(20_000 * scale), free_port()
    name = f"Page of 50 rows of {count:,} by 20 columns"
    with Site(folder / "table-page", database) as site:
        url = f"/tables/{site.seed(f'table({count})')[0]}/"
        copy_for_datasette(site, site.folder / "values.db")
        # Suggesting facets, which we do not, would make it several times slower.
        args = ["-m", "datasette", "values.db", "-p", port, "--setting", "suggest_facets", "off"]
        with peer_figures.running(port, args, site.folder, quiet=True), site.serving() as ours:
            theirs = Browser(port)
            for case, (query, peer_query) in CASES.items():
                times = []
                for _ in range(ROUNDS):
                    peer_path = f"/values/firms?_size=50&{peer_query}"
                    times.append((ours.get(f"{url}?{query}"), theirs.get(peer_path)))
                assert ours.body.count(b'<tr id="row-') == theirs.body.count(b'"col-c1 t') == 50
                own, peer = map(statistics.median, zip(*times, strict=True))
                report(f"{name}, {case}", own)
                report(f"{name}, {case}: Datasette", peer)
                report(f"{name}, {case}: times as fast as Datasette", peer / own, "x")
            last = [f"{url}?sort=-7&page={count // 50}"] * 10
            report(f"{name}, the last when sorted", ours.median(last, b"cited"))
