"""Everything else that users call, at its usual size and at ten times that."""

import html
import re
import statistics
import time

from benchmarks.measure import megabytes, report, timed
from benchmarks.text import SCHEMA, rows_file
from tests.support.processes import wait_until

QUERY = "Who runs {Company} in {Country}?"


def batch(site, count):
    name, url = f"Batch of {count:,}", f"/batches/{site.seed(f'batch({count})')}/"
    (file := site.folder / "rows.csv").write_bytes(rows_file(count))
    report(
        f"{name}: `--dry-run`",
        timed(lambda: site.run("batch", file, "--query", QUERY, "--dry-run")),
    )
    with site.serving() as browser:
        form = {"query": QUERY, "output_schema": SCHEMA, "token": "t"}
        form["csrfmiddlewaretoken"] = site.session.cookies["csrftoken"]
        browser.median(["/batches/new/", url])
        before, replies = megabytes(site.server.popen.pid, "VmHWM"), []

        def post(**more):
            replies.append(site.session.post("/batches/new/", data=form, **more))

        report(f"{name}: preview", timed(lambda: post(files={"file": file.read_bytes()})))
        report(
            f"{name}: a page of its table",
            browser.median((f"{url}?page={n}" for n in range(1, 21)), b"cited"),
        )
        for extension in ("csv", "xlsx"):
            report(f"{name}: export {extension.upper()}", browser.get(f"{url}export.{extension}"))
        report(f"{name}: price of checking its sources", browser.get(f"{url}check/"))
        report(
            f"{name}: memory that all this adds",
            megabytes(site.server.popen.pid, "VmHWM") - before,
            "MB",
        )
        hidden = re.findall(r'name="(table|previewed)" value="([^"]*)"', replies[0].text)
        form |= {key: html.unescape(value) for key, value in hidden} | {"start": "all"}
        report(f"{name}: start", timed(post))
        cancel = replies[1].headers["location"] + "cancel/"
        report(f"{name}: cancel the rest", timed(lambda: site.session.send_form(cancel)))


def result(site, characters, values):
    name = f"{characters // 1000} KB and {values:,} values"
    urls = [
        f"/runs/{i}/" for i in site.seed(f"results(4, {characters}, {values}, with_pages=True)")
    ]
    with site.serving() as browser:
        for what, path in {
            "run page": "",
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


def start_up(site, name):
    began = time.perf_counter()
    with site.serving():
        report(f"Start-up to signed in, {name}", time.perf_counter() - began, "s")


def measure(small, large):
    for site in (small, large):
        start_up(site, f"{len(site.ids):,} runs")
    api(large)
    for characters, values in ((20_000, 200), (200_000, 2000)):
        result(large, characters, values)
    for count in (1000, 10_000):
        batch(large, count)
