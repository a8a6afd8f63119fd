"""Fetch the pages that were asked for, through Seltz. We never connect to a source ourselves.

A call lasts as long as its slowest page, and a time-out is free. So each page first gets a few
seconds, and those that need longer go again together. One thread does all the database work, while
others only wait for Seltz.
"""

import logging
import threading
import time
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.db import DataError, Error, close_old_connections

from runs.evidence.jobs import ledger
from runs.evidence.jobs.turns import Turn, Turns
from runs.models import StoredPage
from runs.models.evidence import FIRST_TIMEOUT, LAST_TIMEOUT
from runs.seltz import errors
from runs.seltz.envelope import Fetched
from runs.sync import gateway

log = logging.getLogger(__name__)

# For each of the two time-outs. The calls above the usual are kept for checks that have none.
USUAL_CALLS = 4
MOST_CALLS = 6
LOOK_SECONDS = 0.5
# A stop waits this long for a call, and after a kill its pages wait a little longer.
MOST_PATIENCE = LAST_TIMEOUT + 5
MARGIN_SECONDS = 2

stopping = threading.Event()
"""Once it is set no call begins, and those in flight are still recorded."""

_turns = {FIRST_TIMEOUT: Turns(), LAST_TIMEOUT: Turns()}


@dataclass(eq=False, slots=True)
class Call:
    turn: Turn
    timeout: int
    pages: list[StoredPage]
    reply: Future[dict[str, Fetched]]


def is_due() -> bool:
    return not stopping.is_set() and ledger.is_due()


def fetch_all() -> bool:
    """Nothing that goes wrong ends it while a reply is unrecorded, as that may be paid for."""
    calls = list[Call]()
    with ThreadPoolExecutor(MOST_CALLS * len(_turns), "fetch") as pool:
        while True:
            try:
                _record_ended(calls)
                with suppress(gateway.Paused):
                    for timeout in _turns:
                        _begin(pool, calls, timeout)
            except Exception as error:
                if not calls:
                    raise
                log.exception("Fetching met a fault, and goes on with what is in flight")
                time.sleep(LOOK_SECONDS)
                if isinstance(error, Error):
                    with suppress(Error):
                        close_old_connections()
            if not calls:
                return is_due() and not gateway.is_paused()
            wait([call.reply for call in calls], LOOK_SECONDS, FIRST_COMPLETED)


def _begin(pool: ThreadPoolExecutor, calls: list[Call], timeout: int) -> None:
    patience = min(timeout + settings.SELTZ_TIMEOUT.total_seconds(), MOST_PATIENCE)
    passed = set[Turn]()
    while len(busy := [call.turn for call in calls if call.timeout == timeout]) < MOST_CALLS:
        ours = [page.pk for call in calls for page in call.pages]
        due = ledger.due().filter(timeout=timeout).exclude(pk__in=ours)
        if stopping.is_set() or not (turn := _turns[timeout].take(due)) or turn in passed:
            return
        pages = []
        if len(busy) < USUAL_CALLS or turn not in busy:
            gateway.wait_for_turn()
            lasting = timedelta(seconds=patience + MARGIN_SECONDS)
            pages = ledger.claim(due.filter(**turn._asdict()), lasting)
        if pages:
            urls = [page.url for page in pages]
            reply = pool.submit(gateway.client().fetch, urls, timeout, patience)
            calls.append(Call(turn, timeout, pages, reply))
        else:
            passed.add(turn)


def _record_ended(calls: list[Call]) -> None:
    for call in [call for call in calls if call.reply.done()]:
        try:
            _record(call)
        except Exception as error:
            if isinstance(error, Error) and not isinstance(error, DataError):
                raise  # It stays in the list, to be written again.
            # Trying again would fail again. Its claim runs out, as after a kill.
            log.exception("A reply from Fetch could not be recorded")
            calls.remove(call)
        else:
            calls.remove(call)
            _report(call)


def _record(call: Call) -> None:
    try:
        replies = call.reply.result()
    except errors.SeltzError as error:
        log.warning("Fetch: %r (request id %r)", error.message, error.request_id)
        ledger.record(call.pages, {}, error)
    else:
        ledger.record(call.pages, replies, errors.Uncertain("Seltz’s reply left this page out"))


def _report(call: Call) -> None:
    """Only after the pages are safe, because this writes too."""
    with suppress(errors.SeltzError):
        gateway.call(lambda _: call.reply.result(), is_slow=True)
