"""Store pages of Seltz's listing: update the runs we know, adopt or import the rest."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from django.db.models import QuerySet
from django.utils import timezone

from runs.core import lifecycle, submit
from runs.core.lock import write_lock
from runs.models import AT_SELTZ, Attempt, Downtime, Run, SeltzHealth
from runs.seltz.client import Client
from runs.seltz.envelope import Envelope, ListingPage
from runs.seltz.request_matching import fingerprint, same_options
from runs.sync import downtime, gateway
from runs.sync.calls import Calls

log = logging.getLogger(__name__)

FULL_PAGE = 100
# Enough of the top that one run with an odd date cannot mislead us.
TOP = 10
LOOK = "look"
STORED_AT_ONCE = 5
# For a run that was stored before sizes were.
USUAL_SIZE = 10_000


@dataclass(frozen=True, slots=True)
class SyncedPage:
    page: ListingPage
    is_complete: bool
    """False if a run was left for later, because our own create for it may be under way."""
    new: int
    """How many of its runs we did not hold."""


def expected() -> QuerySet[Run]:
    """We import every run, so our own table tells what Seltz's listing holds, and its weight."""
    return Run.objects.filter(accepted_at__isnull=False).order_by("-accepted_at")


def size_of(size: int | None) -> int:
    return size or USUAL_SIZE


def sync_page(limit: int, after: str = "") -> SyncedPage:
    limit = gateway.wait_for_listing(limit)
    page = gateway.call(lambda client: client.list(limit, after), is_listing=True)
    return _store_page(page, timezone.now(), limit, is_top=not after)


def start_look(calls: Calls) -> None:
    """Bring our view of the top up to date. If that fails, the next look reads all of it."""
    limit = gateway.wait_for_listing(_size_of_look())

    def read(client: Client) -> tuple[ListingPage, datetime]:
        return client.list(limit), timezone.now()

    calls.start(LOOK, read, lambda reply: _store_page(*reply(), limit), is_listing=True)


def look() -> None:
    sync_page(_size_of_look())


def _size_of_look() -> int:
    """Down to a run that the last look saw, and on to the first that has ended.

    Those below are heavy with their results, and too old for a run to be listed late among them.
    """
    remembered = dict(SeltzHealth.load().top)
    for depth, (seltz_id, status) in enumerate(
        expected().values_list("seltz_id", "status")[:TOP], 1
    ):
        if seltz_id in remembered and status not in AT_SELTZ:
            return depth
    return TOP


def down_to(depth: int) -> Iterator[SyncedPage]:
    """The newest `depth` of the runs that we hold, and no more: the next may be heavy."""
    after, spare = "", FULL_PAGE
    while depth > 0:
        synced = sync_page(min(depth, FULL_PAGE), after)
        yield synced
        arrived = min(synced.new, spare)  # A flood from elsewhere is left to the import.
        depth, spare = depth - max(len(synced.page.runs), 1) + arrived, spare - arrived
        if not (after := synced.page.next):
            return


def walk(first_limit: int) -> Iterator[SyncedPage]:
    """Pages from the top down, for as long as the caller goes on asking."""
    synced = sync_page(min(max(first_limit, TOP), FULL_PAGE))
    yield synced
    while synced.page.next:
        synced = sync_page(FULL_PAGE, synced.page.next)
        yield synced


def _store_page(
    page: ListingPage, seen_at: datetime, limit: int, is_top: bool = True
) -> SyncedPage:
    # Oldest first: of two identical runs, ours is the one that came right after we sent it.
    changed = _with_changes(page.runs)[::-1]
    stored = [
        _store([envelope for envelope, _ in changed[at : at + STORED_AT_ONCE]])
        for at in range(0, len(changed), STORED_AT_ONCE)
    ]
    if is_top:
        _remember_top(page, seen_at, limit)
    return SyncedPage(page, all(stored), sum(run_id is None for _, run_id in changed))


def _remember_top(page: ListingPage, seen_at: datetime, limit: int) -> None:
    """A short page counts only if it ends among the runs of the last look, which complete it."""
    top = [(run.id, run.created_at and run.created_at.isoformat()) for run in page.runs]
    if limit < TOP and page.next:
        earlier = SeltzHealth.load().top
        ids = [seltz_id for seltz_id, _ in earlier]
        if not top or top[-1][0] not in ids:
            SeltzHealth.change(top=[])
            return
        top += earlier[ids.index(top[-1][0]) + 1 :]
    # The tenth newest, not the first: Seltz's servers need not agree on the time.
    times = sorted((datetime.fromisoformat(at) for at in dict(top).values() if at), reverse=True)
    synced_since = times[TOP - 1] if len(times) >= TOP else None
    SeltzHealth.change(top=top[:TOP], synced_since=synced_since, synced_at=seen_at)


def _store(envelopes: list[Envelope]) -> bool:
    is_complete = True
    with write_lock():
        # Again, now that no create can be recorded meanwhile.
        changed = _with_changes(envelopes)
        any_in_doubt = Attempt.objects.exists() or Downtime.objects.exists()
        for envelope, known_id in changed:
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
    taken = set(Run.objects.filter(id__range=(wanted, nearby[-1])).values_list("id", flat=True))
    return next((run_id for run_id in nearby if run_id not in taken), 0) or _free_id(nearby.stop)
