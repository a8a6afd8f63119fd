"""Follow the runs that Seltz is working on, with as few requests and bytes as will cover them.

Single questions are followed as closely as can be. Batches' rows share an allowance.
"""

import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from itertools import islice
from math import ceil

from django.db.models import QuerySet
from django.utils import timezone

from runs.models import AT_SELTZ, Run, SeltzHealth
from runs.seltz import errors
from runs.seltz.client import Client
from runs.sync import gateway, listing, refresh
from runs.sync.calls import Calls, always, overlap

ROUND_SECONDS = 1.5
GETS_PER_ROUND = 20
MAX_DEPTH = 20_000

# How many needless bytes we would download to save one request.
REQUEST_WORTH = 1500
# More single questions than this cannot each be fetched in time, and requests become dear.
FEW = 10
DEAR_REQUEST_WORTH = 100_000

# What following batches may use each second. A row that takes four minutes costs 60 KB.
BYTES_PER_ROW, MIN_BYTES, MAX_BYTES = 250, 4000, 30_000
ROW_REQUESTS = 4
HEADER_BYTES = 300


@dataclass(slots=True)
class Cost:
    """Of a round in which no run ends."""

    requests: int = 0
    size: int = 0


def outstanding() -> QuerySet[Run]:
    return Run.objects.filter(status__in=AT_SELTZ)


def due(rows: bool = False) -> QuerySet[Run]:
    return outstanding().filter(due_at__lte=timezone.now(), batch__isnull=not rows)


def poll() -> bool:
    """A round of the single questions. Says whether it took so long that the next is due."""
    began = time.monotonic()
    _round(due(), REQUEST_WORTH if due().count() <= FEW else DEAR_REQUEST_WORTH, GETS_PER_ROUND)
    return time.monotonic() - began >= ROUND_SECONDS


def are_rows_due() -> bool:
    return due(rows=True).exists() and SeltzHealth.load().rows_due_at <= timezone.now()


def poll_rows(goes_on: Callable[[], bool] = always) -> None:
    """A round of the batches' rows, and then as long a rest as pays for it."""
    began, rows = timezone.now(), due(rows=True)
    allowance = min(max(rows.count() * BYTES_PER_ROW, MIN_BYTES), MAX_BYTES)
    cost = _round(rows, REQUEST_WORTH, 2 * GETS_PER_ROUND, goes_on)
    size = cost.size + cost.requests * HEADER_BYTES
    seconds = max(size / allowance, cost.requests / ROW_REQUESTS, ROUND_SECONDS)
    SeltzHealth.change(rows_due_at=began + timedelta(seconds=seconds))


def best_depth(runs: Iterable[tuple[bool, int]], request_worth: int) -> int:
    """How far down to read a listing of runs, given whether we wait for each, and its size.

    One that we wait for saves a `get`. Any other is downloaded for nothing.
    """
    best = best_saving = gain = 0
    for depth, (is_wanted, size) in enumerate(runs, 1):
        gain += request_worth if is_wanted else -size
        saving = gain - ceil(depth / listing.FULL_PAGE) * request_worth
        if saving > best_saving:
            best, best_saving = depth, saving
    return best


def _round(
    runs: QuerySet[Run], request_worth: int, gets: int, goes_on: Callable[[], bool] = always
) -> Cost:
    cost = Cost()
    seen = _read_listing(runs, request_worth, cost, goes_on)
    waiting = runs.order_by("due_at").values_list("id", "seltz_id")
    unseen = islice((run_id for run_id, seltz_id in waiting if seltz_id not in seen), gets)
    left = list(Run.objects.filter(pk__in=list(unseen)).order_by("due_at"))

    def get_next(calls: Calls) -> bool:
        if not left:
            return False
        refresh.start(calls, left[0], Client.get)
        cost.requests += 1
        cost.size += listing.size_of(left.pop(0).size)
        return True

    overlap(get_next, goes_on)
    return cost


def _read_listing(
    runs: QuerySet[Run], request_worth: int, cost: Cost, goes_on: Callable[[], bool]
) -> set[str]:
    """As far as pays. Returns the ids that it saw."""
    wanted, seen = dict(runs.values_list("seltz_id", "accepted_at")), set[str]()
    if len(wanted) < 2 or not (oldest := min(filter(None, wanted.values()), default=None)):
        return seen
    above = listing.expected().filter(accepted_at__gte=oldest).values_list("seltz_id", "size")
    listed = [
        (seltz_id in wanted, listing.size_of(size))
        for seltz_id, size in above[: min(len(wanted) * 50, MAX_DEPTH)]
    ]
    depth = best_depth(listed, request_worth)
    # One odd run can spoil a page. Asking run by run gets around it.
    with suppress(errors.SeltzError, gateway.Paused):
        for synced in listing.down_to(depth):
            seen |= {run.id for run in synced.page.runs}
            cost.requests += 1
            if not goes_on():
                break
    cost.size += sum(size for _, size in listed[: min(depth, len(seen))])
    return seen
