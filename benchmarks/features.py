"""Everything else that users call, at its usual size and at ten times that."""

import statistics
import time
from datetime import UTC, datetime, timedelta
from functools import partial

from benchmarks.measure import report, timed
from tests.support.processes import wait_until


def result(site, characters, values):
    name = f"{characters // 1000} KB and {values:,} values"
    urls = [
        f"/runs/{i}/" for i in site.seed(f"results(4, {characters}, {values}, with_pages=True)")
    ]
    site.shell("RunDrawing.objects.all().delete()")
    with site.serving() as browser:
        for what, path in {
            "run page, drawn in the request": "",
            "follow-up’s query": "follow-up/",
            "comparison": "compare/",
            "one value’s evidence": "value/?key=rows.0.name",
            **{
                f"export {kind.upper()}": f"export.{kind}" for kind in ("md", "csv", "xlsx", "docx")
            },
        }.items():
            report(f"{name}: {what}", browser.median(url + path for url in urls[1:]))

        def check():
            site.session.send_form(f"{urls[0]}check/")
            wait_until(
                lambda: "data-evidence" in site.session.get(urls[0]).text or time.sleep(0.5), 300
            )

        report(f"{name}: matching against 30 KB pages", timed(check))
        panels = (f"{urls[0]}claims/{number}/" for number in range(1, 12))
        report(f"{name}: a claim’s passages", browser.median(panels, b"verdict"))
        send, tries = site.session.send_form, range(2, 9)
        for what, path, field in (
            ("review of a claim", "claims/{}/", "correction"),
            ("follow-up", "follow-up/", "query"),
        ):
            times = (timed(partial(send, urls[0] + path.format(n), **{field: n})) for n in tries)
            report(f"{name}: sending a {what}", statistics.median(times))


def api(site):
    key = {"x-api-key": site.run("token", "admin").strip()}
    with site.serving() as browser:
        for limit in (10, 100):
            report(
                f"API: list {limit}", browser.median([f"/v1/agent/runs?limit={limit}"] * 15, **key)
            )
        report("API: get", browser.median((f"/v1/agent/runs/{i}" for i in site.ids[-50:]), **key))
        body = {"query": "Quillfeather [sandbox: 0s]"}

        def create():
            site.session.post("/v1/agent/runs", json=body, headers=key).raise_for_status()

        report("API: create", statistics.median(timed(create) for _ in range(20)))


def team(site):
    name, ticked = f"{len(site.ids):,} runs", site.ids[-50:]
    year = f"since={datetime.now(UTC).date() - timedelta(days=365)}"
    with site.serving() as browser:
        for what, path in {
            "Usage of a month": "/usage/",
            "Usage of a year": f"/usage/?{year}",
            "the runs behind a year’s figure": f"/usage/runs/?{year}",
            "a year’s costs as CSV": f"/usage/export.csv?{year}",
            "the projects": "/projects/",
            "a project’s page": "/projects/3/",
            "Help": "/help/",
        }.items():
            report(f"{name}: {what}", browser.median([path] * 3))
        move = partial(site.session.send_form, "/work/move/", run=ticked, project=4)
        report(f"{name}: moving 50 runs", timed(move))
    report(f"{name}: `seltzdash invite`", timed(lambda: site.run("invite", "newcomer")))


def start_up(site, name):
    began = time.perf_counter()
    with site.serving():
        report(f"Start-up to signed in, {name}", time.perf_counter() - began, "s")


def measure(site):
    start_up(site, f"{len(site.ids):,} runs")
    team(site)
    api(site)
    for characters, values in ((20_000, 200), (200_000, 2000)):
        result(site, characters, values)
