"""Fetch the pages that were asked for, through Seltz. We never connect to a source ourselves.

A call lasts as long as its slowest page, and a time-out is free. So each page first gets a few
seconds, and those that need longer go again together.
"""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import NamedTuple

from django.conf import settings
from django.db import DataError, Error, close_old_connections
from django.db.models import QuerySet

from runs.evidence.jobs import ledger
from runs.evidence.jobs.turns import Turn, Turns
from runs.models import StoredPage
from runs.models.evidence import FIRST_TIMEOUT, LAST_TIMEOUT
from runs.seltz import errors
from runs.seltz.envelope import Fetched
from runs.sync import gateway
from runs.sync.calls import Calls, Reply, always, overlap

log = logging.getLogger(__name__)

# For each of the two time-outs. The calls above the usual are kept for checks that have none.
USUAL_CALLS = 4
MOST_CALLS = 6
# A stop waits this long for a call, and after a kill its pages wait a little longer.
MOST_PATIENCE = LAST_TIMEOUT + 5
MARGIN_SECONDS = 2
WRITE_AGAIN_SECONDS = 0.5

_turns = {FIRST_TIMEOUT: Turns(), LAST_TIMEOUT: Turns()}


class Call(NamedTuple):
    turn: Turn
    timeout: int
    page_ids: tuple[int, ...]


def fetch_all(goes_on: Callable[[], bool] = always) -> None:
    overlap(_start_next, goes_on, at_once=MOST_CALLS * len(_turns))


def _start_next(calls: Calls) -> bool:
    for timeout in _turns:
        # A claim can run out while we still wait for its reply.
        ours = [pk for call in calls.keys for pk in call.page_ids]
        due = ledger.due().filter(timeout=timeout).exclude(pk__in=ours)
        busy = [call.turn for call in calls.keys if call.timeout == timeout]
        if turn := _next_turn(_turns[timeout], due, busy):
            _start(calls, turn, timeout, due.filter(**turn._asdict()))
            return True
    return False


def _next_turn(turns: Turns, due: QuerySet[StoredPage], busy: list[Turn]) -> Turn | None:
    passed = set[Turn]()
    while len(busy) < MOST_CALLS and (turn := turns.take(due)) and turn not in passed:
        if len(busy) < USUAL_CALLS or turn not in busy:
            return turn
        passed.add(turn)
    return None


def _start(calls: Calls, turn: Turn, timeout: int, due: QuerySet[StoredPage]) -> None:
    patience = min(timeout + settings.SELTZ_TIMEOUT.total_seconds(), MOST_PATIENCE)
    gateway.wait_for_turn()
    if pages := ledger.claim(due, timedelta(seconds=patience + MARGIN_SECONDS)):
        urls = [page.url for page in pages]
        calls.start(
            Call(turn, timeout, tuple(page.pk for page in pages)),
            lambda client: client.fetch(urls, timeout, patience),
            lambda reply: _record_until_written(pages, reply),
            is_slow=True,
        )


def _record_until_written(pages: list[StoredPage], reply: Reply[dict[str, Fetched]]) -> None:
    """The reply may be paid for, and cannot be had again. Nothing more is bought meanwhile."""
    while True:
        try:
            return _record(pages, reply)
        except Exception as error:
            if isinstance(error, DataError) or not isinstance(error, Error):
                # Trying again would fail again. Its claim runs out, as after a kill.
                log.exception("A reply from Fetch could not be recorded")
                return None
            log.exception("A reply from Fetch could not be written, and will be written again")
        time.sleep(WRITE_AGAIN_SECONDS)
        with suppress(Error):
            close_old_connections()


def _record(pages: list[StoredPage], reply: Reply[dict[str, Fetched]]) -> None:
    try:
        replies = reply()
    except errors.SeltzError as error:
        log.warning("Fetch: %r (request id %r)", error.message, error.request_id)
        ledger.record(pages, {}, error)
    else:
        ledger.record(pages, replies, errors.Uncertain("Seltz’s reply left this page out"))
