"""Take in pages of Seltz's listing: update the runs we know, adopt or import the rest."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from django.utils import timezone

from runs.background import gaps, gateway
from runs.models import Attempt, Connection, Gap, Run
from runs.seltz.envelope import Envelope, Page
from runs.seltz.likeness import fingerprint, same_options
from runs.services import lifecycle, submit

log = logging.getLogger(__name__)

FULL_PAGE = 100
# Enough of the top that one run with an odd date cannot mislead us.
TOP = 10


@dataclass(frozen=True, slots=True)
class Taken:
    page: Page
    is_whole: bool
    """False if a run was left for later, because our own create for it may be under way."""


def take_page(limit: int, after: str = "") -> Taken:
    page = gateway.read_listing(limit, after)
    seen_at = timezone.now()
    taken = Taken(page, _absorb(page.runs))
    if not after:
        # The tenth newest, not the first: Seltz's servers need not agree on the time.
        times = sorted((run.created_at for run in page.runs if run.created_at), reverse=True)
        horizon = times[TOP - 1] if len(times) >= TOP else None
        Connection.change(horizon=horizon, horizon_seen_at=seen_at)
    return taken


def walk(first_limit: int) -> Iterator[Taken]:
    """Pages from the top down, for as long as the caller goes on asking."""
    taken = take_page(min(max(first_limit, TOP), FULL_PAGE))
    yield taken
    while taken.page.next:
        taken = take_page(FULL_PAGE, taken.page.next)
        yield taken


def _absorb(envelopes: list[Envelope]) -> bool:
    if not _news(envelopes):
        return True
    is_whole = True
    with lifecycle.exclusive():
        # Again, now that no create can be recorded meanwhile.
        news, any_in_doubt = _news(envelopes), Attempt.objects.exists() or Gap.objects.exists()
        # Oldest first: of two twins, ours is the one that came right after we sent it.
        for envelope, known_id in reversed(news):
            run_id = known_id or (_place(envelope) if any_in_doubt else _import(envelope))
            if run_id is None:
                is_whole = False
            else:
                lifecycle.apply(run_id, envelope)
    return is_whole


def _news(envelopes: list[Envelope]) -> list[tuple[Envelope, int | None]]:
    """Those that would change something, each with the id of its run if we have one."""
    by_id = {envelope.id: envelope for envelope in envelopes}
    rows = Run.objects.filter(seltz_id__in=by_id).values_list(
        "seltz_id", "id", "status", "error_code"
    )
    known = {row[0]: row[1:] for row in rows}
    return [
        (envelope, known[key][0] if key in known else None)
        for key, envelope in by_id.items()
        if key not in known or lifecycle.is_news(envelope, *known[key][1:])
    ]


def _place(envelope: Envelope) -> int | None:
    """The run that a new envelope belongs to: a create we lost track of, or else a new row."""
    question = fingerprint(envelope.query)
    attempt = Attempt.objects.filter(fingerprint=question).first()
    if attempt and _could_be(attempt.run, envelope, attempt.horizon):
        if attempt.ends_at > timezone.now():
            return None  # The reply may yet come, and it will say for certain.
        return _adopt(attempt.run)
    for gap in Gap.objects.all():
        for run in gaps.suspects(gap).filter(fingerprint=question).order_by("id"):
            if _could_be(run, envelope, gap.horizon):
                return _adopt(run)
    return _import(envelope)


def _could_be(run: Run, envelope: Envelope, horizon: datetime | None) -> bool:
    # Seltz's times are only ever compared with each other, so our clock may be off.
    if horizon and envelope.created_at and envelope.created_at < horizon:
        return False
    return same_options(envelope, run.body.output_schema, run.effort)


def _adopt(run: Run) -> int:
    log.info("Run %s found in Seltz's listing, and adopted", run.id)
    return run.id


def _import(envelope: Envelope) -> int:
    now = timezone.now()
    run_id = _free_id(Run.id_at(min(envelope.created_at or now, now)))
    ask = submit.Ask(envelope.query, envelope.output_schema, envelope.effort)
    return submit.insert([ask], run_id)[0].id


def _free_id(wanted: int) -> int:
    """The first from `wanted` up. Seltz's timestamps may be coarse, so many runs can share one."""
    nearby = range(wanted, wanted + 1000)
    taken = set(Run.objects.filter(id__range=(wanted, nearby[-1])).values_list("id", flat=True))
    return next((run_id for run_id in nearby if run_id not in taken), 0) or _free_id(nearby.stop)
