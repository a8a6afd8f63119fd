"""Store pages of Seltz's listing: update the runs we know, adopt or import the rest."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from django.utils import timezone

from runs.core import lifecycle, submit
from runs.core.lock import write_lock
from runs.models import Attempt, Downtime, Run, SeltzHealth
from runs.seltz.envelope import Envelope, ListingPage
from runs.seltz.request_matching import fingerprint, same_options
from runs.sync import downtime, gateway

log = logging.getLogger(__name__)

FULL_PAGE = 100
# Enough of the top that one run with an odd date cannot mislead us.
TOP = 10


@dataclass(frozen=True, slots=True)
class SyncedPage:
    page: ListingPage
    is_complete: bool
    """False if a run was left for later, because our own create for it may be under way."""


def sync_page(limit: int, after: str = "") -> SyncedPage:
    page = gateway.read_listing(limit, after)
    seen_at = timezone.now()
    synced = SyncedPage(page, _store(page.runs))
    if not after:
        # The tenth newest, not the first: Seltz's servers need not agree on the time.
        times = sorted((run.created_at for run in page.runs if run.created_at), reverse=True)
        synced_since = times[TOP - 1] if len(times) >= TOP else None
        SeltzHealth.change(synced_since=synced_since, synced_at=seen_at)
    return synced


def walk(first_limit: int) -> Iterator[SyncedPage]:
    """Pages from the top down, for as long as the caller goes on asking."""
    synced = sync_page(min(max(first_limit, TOP), FULL_PAGE))
    yield synced
    while synced.page.next:
        synced = sync_page(FULL_PAGE, synced.page.next)
        yield synced


def _store(envelopes: list[Envelope]) -> bool:
    if not _with_changes(envelopes):
        return True
    is_complete = True
    with write_lock():
        # Again, now that no create can be recorded meanwhile.
        changed, any_in_doubt = (
            _with_changes(envelopes),
            Attempt.objects.exists() or Downtime.objects.exists(),
        )
        # Oldest first: of two identical runs, ours is the one that came right after we sent it.
        for envelope, known_id in reversed(changed):
            run_id = known_id or (_adopt_or_import(envelope) if any_in_doubt else _import(envelope))
            if run_id is None:
                is_complete = False
            else:
                lifecycle.apply(run_id, envelope)
    return is_complete


def _with_changes(envelopes: list[Envelope]) -> list[tuple[Envelope, int | None]]:
    """Those that would change something, each with the id of its run if we have one."""
    by_id = {envelope.id: envelope for envelope in envelopes}
    rows = Run.objects.filter(seltz_id__in=by_id).values_list(
        "seltz_id", "id", "status", "error_code"
    )
    known = {row[0]: row[1:] for row in rows}
    return [
        (envelope, known[key][0] if key in known else None)
        for key, envelope in by_id.items()
        if key not in known or lifecycle.would_change(envelope, *known[key][1:])
    ]


def _adopt_or_import(envelope: Envelope) -> int | None:
    """The run that a new envelope belongs to: a create we lost track of, or else a new row."""
    question = fingerprint(envelope.query)
    attempt = Attempt.objects.filter(fingerprint=question).first()
    if attempt and _could_be(attempt.run, envelope, attempt.synced_since):
        if attempt.ends_at > timezone.now():
            return None  # The reply may yet come, and it will say for certain.
        return _adopt(attempt.run)
    candidates = downtime.possibly_sent().filter(fingerprint=question).select_related("downtime")
    for run in candidates.order_by("id"):
        if run.downtime and _could_be(run, envelope, run.downtime.synced_since):
            # The copy of the database that sent it may have paid for its check too.
            Run.objects.filter(pk=run.pk).update(check_reserved=0)
            return _adopt(run)
    return _import(envelope)


def _could_be(run: Run, envelope: Envelope, synced_since: datetime | None) -> bool:
    # Seltz's times are only ever compared with each other, so our clock may be off.
    if synced_since and envelope.created_at and envelope.created_at < synced_since:
        return False
    return same_options(envelope, run.body.output_schema, run.effort)


def _adopt(run: Run) -> int:
    log.info("Run %s found in Seltz's listing, and adopted", run.id)
    return run.id


def _import(envelope: Envelope) -> int:
    now = timezone.now()
    run_id = _free_id(Run.id_at(min(envelope.created_at or now, now)))
    # It may be a private question of ours that we gave up on, and that started after all.
    twins = Run.objects.filter(fingerprint=fingerprint(envelope.query), project__isnull=False)
    project = next((twin.project for twin in twins.filter(project__is_private=True)[:1]), None)
    ask = submit.RunRequest(
        envelope.query, envelope.output_schema, envelope.effort, project=project
    )
    return submit.insert([ask], run_id)[0].id


def _free_id(wanted: int) -> int:
    """The first from `wanted` up. Seltz's timestamps may be coarse, so many runs can share one."""
    nearby = range(wanted, wanted + 1000)
    synced = set(Run.objects.filter(id__range=(wanted, nearby[-1])).values_list("id", flat=True))
    return next((run_id for run_id in nearby if run_id not in synced), 0) or _free_id(nearby.stop)
