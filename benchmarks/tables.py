"""A table of 20 columns, through its pages and its command."""

import re

from benchmarks.measure import megabytes, report, timed
from benchmarks.site import Site
from benchmarks.text import FLAT_SCHEMA, ROW_QUERY, rows_file
from tests.support.forms import hidden


def table(site, count):
    name, (table_id, building) = f"Table of {count:,}", site.seed(f"table({count})")
    url = f"/tables/{table_id}/"
    report(f"{name}: the worker builds the cells of one row", building)
    (file := site.folder / "rows.csv").write_bytes(rows_file(count))
    dry_run = timed(lambda: site.run("batch", file, "--query", ROW_QUERY, "--dry-run"))
    report(f"{name}: `--dry-run`", dry_run)
    with site.serving() as browser:
        browser.median(["/tables/new/", url] * 2)
        before, replies = megabytes(site.server.popen.pid, "VmHWM"), []
        panels = re.findall(r'href="(/tables/\d+/cells/[^"]+key=[^"]+)"', browser.body.decode())
        report(f"{name}: a cell", browser.median(p.replace("&amp;", "&") for p in panels[:20]))
        for what, path in {
            "preview of a refresh": "refresh/",
            "price of checking its sources": "check/",
            "export CSV": "export.csv",
            "export XLSX": "export.xlsx",
        }.items():
            report(f"{name}: {what}", browser.get(url + path))
        form = {"query": ROW_QUERY, "output_schema": FLAT_SCHEMA, "token": name}
        form["csrfmiddlewaretoken"] = site.session.cookies["csrftoken"]

        def post(**more):
            replies.append(site.session.post("/tables/new/", data=form, **more))

        report(f"{name}: preview of a file", timed(lambda: post(files={"file": file.read_bytes()})))
        form |= hidden(replies[0]) | {"start": "all"}
        report(f"{name}: start", timed(post))
        stop = replies[1].headers["location"] + "stop/"
        report(f"{name}: stop", timed(lambda: site.session.send_form(stop)))
        added = megabytes(site.server.popen.pid, "VmHWM") - before
        report(f"{name}: memory that all this adds", added, "MB")


def measure(folder, database, scale=1.0):
    for count in (int(1000 * scale), int(20_000 * scale)):
        with Site(folder / f"table-{count}", database) as site:
            table(site, count)
