"""The tables that people grow during the fault run."""

import itertools
import time

from tests.support.forms import hidden

FIELDS = '{"properties": {"%s": {}}}'
RUNS_PER_TABLE = 3 + 3 + 2 * 2 + 5 * 2


def grow(session, name, retry):
    """Three rows, a second question, two more rows and a known one, a refresh and a check."""
    rows = [f"Quillfeather {name}{letter}" for letter in "abcde"]

    def post(path, **form):
        return retry(lambda: session.send_form(path, **form))

    def act(path, **form):
        for _ in range(600):  # The table may still be taking in the last batch.
            form |= hidden(post(path, **form | {"token": f"{name}{next(tokens)}"}))
            for _ in range(2):  # A double click.
                reply = post(path, **form, start="all")
            if reply.is_redirect:
                return wait(reply.headers["location"])
            time.sleep(0.5)
        raise TimeoutError(reply.text)

    def check(path):
        for _ in range(600):
            form = hidden(retry(lambda: session.get(path)))
            if [post(path, **form) for _ in range(2)][-1].is_redirect:
                return
            time.sleep(0.5)
        raise TimeoutError(path)

    def wait(batch):
        for _ in range(600):
            page = retry(lambda: session.get(batch, follow_redirects=True))
            if 'data-batch="active"' not in page.text and "data-status" not in page.text:
                return page.url.path
            time.sleep(0.5)
        raise TimeoutError(page.text)

    tokens = itertools.count()
    first = "\n".join(["Company", *rows[:3]])
    table = act(
        "/tables/new/", rows=first, query="Who runs {Company}", output_schema=FIELDS % "ceo"
    )
    act(
        f"{table}questions/new/", query="Where is {CEO} of {Company}", output_schema=FIELDS % "city"
    )
    act(f"{table}rows/new/", rows="\n".join(rows[2:]))
    act(f"{table}refresh/")
    check(f"{table}check/")


def grow_until(done, session, person, retry):
    """Returns how many runs should have been paid for."""
    count = 0
    while not (count and done.is_set()):
        grow(session, f"{person}{(count := count + 1)}", retry)
    return count * RUNS_PER_TABLE
