"""The part of `checking` that runs inside `seltzdash shell`."""

import json
import statistics
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Max
from django.utils import timezone

from benchmarks.measure import timed
from runs.core import spending
from runs.evidence import checks
from runs.evidence.jobs import count, ledger, match, turns
from runs.models import (
    Answer,
    Batch,
    Body,
    Cell,
    Check,
    Column,
    Question,
    Row,
    Run,
    Slice,
    StoredPage,
    Table,
    Team,
    User,
)
from runs.models.evidence import FIRST_TIMEOUT
from runs.seltz import errors
from runs.seltz.envelope import Fetched
from runs.tables import batches, checking, counts, jobs
from runs.worker.tick import due_jobs

FACTS = {"ceo": "Odile Fenwhistle", "revenue": 2_400_000_000, "city": "Port Marlowe", "staff": 420}
TIMED_ROWS = 400
"""Of a long line, only these last rows go through the worker's steps."""


def run(function, arguments):
    Team.change(person_limit=None)
    print(json.dumps(globals()[function](*json.loads(Path(arguments).read_text()))))


def _admin():
    return User.objects.get(username="admin")


def _runs(cited, batch=None):
    """A completed run for each list of addresses, which its values share out."""
    now, owner, runs, bodies = timezone.now(), _admin(), [], []
    for number, urls in enumerate(cited):
        run_id, numbers = Run.id_at(now) + number, range(1, len(urls) + 1)
        output = {
            "text": "A report.",
            "structured": FACTS,
            "sources": [{"id": n, "url": url} for n, url in enumerate(urls, 1)],
            "grounding": [
                {"field": name, "citations": [{"source_id": n} for n in numbers[at :: len(FACTS)]]}
                for at, name in enumerate(FACTS)
            ],
        }
        said = {"id": f"seeded_{run_id}", "status": "completed", "output": output}
        ended = {"status": "completed", "stop_reason": "finished", "seltz_id": said["id"]}
        times = dict.fromkeys(("accepted_at", "started_at", "ended_at"), now)
        runs.append(Run(id=run_id, owner=owner, batch=batch, title="Who", **ended, **times))
        bodies.append(Body(run_id=run_id, query="Who runs Quillfeather", reply=json.dumps(said)))
    Run.objects.bulk_create(runs, 1000)
    Body.objects.bulk_create(bodies, 1000)
    return runs


def answer(urls):
    return _runs([urls])[0].id


@transaction.atomic
def _table(cited, is_outdated):
    made = Table.objects.create(name="Companies", owner=_admin())
    batch = Batch.objects.create(table=made, owner=made.owner)
    Question.objects.create(table=made, key=1, template="Who runs {A}", bindings={"A": 1})
    Column.objects.create(table=made, key=1, name="A", position=1, is_name=True)
    for key, name in enumerate(FACTS, 2):
        made.columns.create(key=key, name=name, position=key, question_key=1, path=[name])
    rows = Row.objects.bulk_create(
        (
            Row(table=made, inputs={"1": f"Firm {number}"}, is_outdated=is_outdated)
            for number in range(len(cited))
        ),
        1000,
    )
    answers = (
        Answer(row=row, question_key=1, batch=batch, run=run)
        for row, run in zip(rows, _runs(cited, batch), strict=True)
    )
    return made, Answer.objects.bulk_create(answers, 1000)


def table(cited):
    made, _ = _table(cited, is_outdated=True)
    counts.add(made.pk, counts.of(made.rows.all()))
    while jobs.step() | count.count_next():
        pass
    return made.pk


def books():
    return {
        "checked": Check.objects.filter(asked_at=None).count(),
        "read": StoredPage.objects.exclude(fetched_at=None).count(),
        "paid": round(spending.total(StoredPage.objects.all()) / settings.SELTZ_PAGE_PRICE),
    }


def _steps(step):
    times, more = [], [True]
    while more.pop():
        times.append(timed(lambda: more.append(step())))
    return times


def _median(work):
    return statistics.median(timed(work) for _ in range(9))


def long_line(rows, sources):
    """Whole steps are timed, so each holds the write lock for less than is shown."""
    cited = [[f"https://a.example/{row}/{n}" for n in range(sources)] for row in range(rows)]
    made, answers = _table(cited, is_outdated=False)
    with transaction.atomic():
        for column in list(made.columns.all()):
            same = {"column": column, "is_empty": False, "values": []}
            cells = (Cell(row_id=a.row_id, answer_id=a.pk, **same) for a in answers)
            Cell.objects.bulk_create(cells, 1000)
    counted = [answer.run_id for answer in answers[:-TIMED_ROWS]]
    Run.objects.filter(pk__lte=max(counted, default=0)).update(unread_pages=sources)
    counting = _steps(count.count_next)
    _analyse()
    price, wanted = _median(lambda: checking.estimate(made)), checking.estimate(made)
    start = timed(lambda: checking.start(made.owner, made, wanted))
    _put_in_line(Batch.objects.latest("id"), answers[0].run.scope, sources)
    _analyse()
    taking_in = _steps(checking.take_in_next)
    assert StoredPage.objects.count() == wanted.pages == rows * sources
    _analyse()
    list(due_jobs())
    line, last = f"With {wanted.pages:,} pages in line", Run.objects.order_by("id").last()
    large = _runs([[f"https://b.example/{n}" for n in range(3 * rows)]])[0]
    own = checks.estimate_for(large, checks.pages_of(large))
    return {
        f"Pricing the check of {rows:,} rows with {sources} sources each": price,
        "Starting it, under the write lock": start,
        "Counting their pages beforehand: the longest step": max(counting),
        "Putting their pages in line: the longest step": max(taking_in),
        "Putting their pages in line: the median step": statistics.median(taking_in),
        f"{line}: a tick": _median(lambda: list(due_jobs())),
        f"{line}: claiming and recording a call": _median(_fetch_nothing),
        f"{line}: matching a row": _median(match.match_next),
        f"{line}: what a table's live page asks": _median(lambda: checking.under_way(made)),
        f"{line}: what a run's live page asks": _median(lambda: checks.version(last)),
        f"{line}: adding up a person's month": _median(lambda: spending.spent(made.owner)),
        f"{line}: checking a limit, under the write lock": statistics.median(
            _checking_a_limit(made.owner) for _ in range(9)
        ),
        f"{line}: starting the check of a run that cites {3 * rows:,}": timed(
            lambda: checks.start(made.owner, large, own)
        ),
    }


@transaction.atomic
def _put_in_line(batch, scope, sources):
    """All but the last rows, without the thousands of steps that the worker would take."""
    parts = list(batch.slices.order_by("number"))[: -TIMED_ROWS // batches.SLICE_SIZE]
    if not (ids := [run_id for part in parts for run_id in part.items]):
        return
    Slice.objects.filter(pk__in=[part.pk for part in parts]).delete()
    asked = {"scope": scope, "asked_by_id": batch.owner_id, "asked_at": timezone.now()}
    page = StoredPage(cost=settings.SELTZ_PAGE_PRICE, due_at=timezone.now(), **asked)
    own = ("id", "url", "run_id")
    fields = [field for field in StoredPage._meta.concrete_fields if field.column not in own]
    values = [field.get_db_prep_save(getattr(page, field.attname), connection) for field in fields]
    numbers = " UNION ALL ".join(f"SELECT {number} AS n" for number in range(sources))
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO runs_storedpage (url, run_id, {', '.join(f.column for f in fields)})"
            f" SELECT 'https://a.example/' || (id - %s) || '/' || n, id{', %s' * len(fields)}"
            f" FROM runs_run, ({numbers}) AS numbers WHERE id BETWEEN %s AND %s ORDER BY id, n",
            [ids[0], *values, ids[0], ids[-1]],
        )
    last_pages = StoredPage.objects.values_list("run").annotate(Max("id"))
    Check.objects.bulk_create(
        (Check(run_id=run_id, waits_for_id=page_id, **asked) for run_id, page_id in last_pages),
        1000,
    )
    Run.objects.filter(pk__range=(ids[0], ids[-1])).update(unread_pages=0)
    batch.reserved -= settings.SELTZ_PAGE_PRICE * sources * len(ids)
    batch.save()


def _fetch_nothing():
    """What surrounds a call to Seltz, without the call."""
    due = ledger.due().filter(timeout=FIRST_TIMEOUT)
    pages = ledger.claim(due.filter(**turns.Turns().take(due)._asdict()), timedelta(minutes=1))
    said = [{"requested_url": p.url, "status": "ok", "markdown": "Odile. " * 400} for p in pages]
    ledger.record(pages, Fetched.read_all({"results": said}), errors.Uncertain(""))


def _checking_a_limit(user):
    user = User(pk=user.pk, monthly_limit=10**6)
    spending.read_ahead(user, None)
    return timed(lambda: spending.require_room(user, 1, None))


def _analyse():
    if connection.vendor == "postgresql":
        connection.cursor().execute("ANALYZE")  # As autovacuum would have by now.
