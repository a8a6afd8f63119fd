"""The result on a run's page. Parsing and drawing it is most of that page's time, so the worker
does it ahead for the runs that people asked for. The page draws any other by itself."""

import json
import logging
import re
import zlib
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.template.loader import render_to_string

from runs.core import code_version
from runs.core.lock import write_lock
from runs.evidence import checks, current, reading, reviews
from runs.models import Run, RunDrawing
from runs.models.prepared import prepared
from runs.results import claims
from runs.results.result import Result, read

log = logging.getLogger(__name__)

KEPT = 2000


class Drawn(NamedTuple):
    pieces: list[str]
    """HTML that is the same for the whole team, and between it the names of the page's slots."""
    cited_urls: list[str]
    has_data: bool
    has_lists: bool
    has_trail: bool


def of(run: Run) -> Drawn:
    for (content,) in _stored(run_id=run.id, version=code_version.current()):
        if content:
            return Drawn(*json.loads(zlib.decompress(content)))
    return _draw(run, reading.result_of(run))


@prepared
def _stored(run_id: int, version: str) -> QuerySet[RunDrawing, tuple[Any]]:
    return RunDrawing.objects.filter(run=run_id, version=version).values_list("content")


def due() -> QuerySet[RunDrawing]:
    return RunDrawing.objects.filter(code_version.differs_in("version"))


def draw_next() -> bool:
    if not (run := Run.objects.filter(pk__in=due().values("run")).last()):
        return False
    try:
        drawn = _draw(run, read(run.body.output, run.body.output_schema))
        content = zlib.compress(json.dumps(drawn).encode())
    except Exception:  # One odd result must not hold up the others.
        log.exception("Run %s could not be drawn", run.id)
        content = b""
    with write_lock():
        unchanged = RunDrawing.objects.filter(run=run, run__revision=run.revision)
        unchanged.update(version=code_version.current(), content=content)
        for oldest in RunDrawing.objects.order_by("-pk").values_list("pk", flat=True)[KEPT:][:1]:
            RunDrawing.objects.filter(pk__lte=oldest).delete()
    return True


def _draw(run: Run, result: Result) -> Drawn:
    assessments = reviews.assessments_of(run)
    of_claims = {key: each for key, each in assessments.items() if claims.is_claim(key)}
    has_pages = run.batch_id or hasattr(run, "source_check")
    context = {
        "run": run,
        "result": current.result(result, assessments),
        "assessments": {key: each for key, each in assessments.items() if key not in of_claims},
        "claim_assessments": of_claims,
        "wrong": current.wrong_claims(result.report.claims, of_claims),
        "titles": checks.titles(run),
        "stored": checks.stored_pages(run, result.cited_urls) if has_pages else {},
    }
    pieces = re.split(r"<slot (\w+)>", render_to_string("research/drawing.html", context))
    data = result.fields
    facts = bool(data and data.root), bool(data and data.lists), bool(assessments)
    return Drawn(pieces, result.cited_urls, *facts)
