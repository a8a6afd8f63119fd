"""Every call to Seltz passes here: it waits for the shared budget, and reports how it went."""

import functools
import hashlib
import logging
import random
import time
from collections.abc import Callable
from datetime import timedelta
from typing import TypeVar

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from runs.models import Connection, Trouble
from runs.seltz import errors
from runs.seltz.client import Client
from runs.seltz.envelope import Page

log = logging.getLogger(__name__)
T = TypeVar("T")

# One failure may be one odd run. Several in a row are an outage.
OUTAGE_AFTER = 3
MAX_PAUSE = 30

TROUBLES = {
    errors.Unreachable: Trouble.UNREACHABLE,
    errors.Uncertain: Trouble.UNREACHABLE,
    errors.Unauthenticated: Trouble.KEY,
    errors.RateLimited: Trouble.RATE,
}

_client = functools.cache(Client)


class Paused(Exception):
    """Seltz is being left alone for now."""


def key_digest() -> str:
    return hashlib.sha256(settings.SELTZ_API_KEY.encode()).hexdigest()[:16]


def backoff(failures: int, longest: float) -> timedelta:
    return timedelta(seconds=min(2 ** min(failures - 1, 20), longest) * random.uniform(0.5, 1))


def read_listing(limit: int, after: str) -> Page:
    connection = Connection.load()
    if connection.listing_paused_until > timezone.now():
        raise Paused
    wait_for_turn()
    # A page of long reports may be too heavy to arrive in time.
    size = max(limit >> min(connection.listing_failures, 4), min(limit, 10))
    page = call(lambda seltz: seltz.list(size, after), is_listing=True)
    if connection.listing_failures:
        Connection.change(listing_failures=0)
    return page


def is_listing_down() -> bool:
    return Connection.load().listing_failures >= OUTAGE_AFTER


def wait_for_turn() -> None:
    with transaction.atomic():
        connection, now = Connection.lock(), timezone.now()
        if connection.paused_until > now:
            raise Paused
        turn = max(connection.next_request_at, now)
        gap = timedelta(seconds=1 / settings.SELTZ_REQUESTS_PER_SECOND)
        Connection.change(next_request_at=turn + gap)
    if turn > now:
        time.sleep(min((turn - now).total_seconds(), MAX_PAUSE))
        if is_paused():
            raise Paused


def is_paused() -> bool:
    return Connection.objects.filter(paused_until__gt=timezone.now()).exists()


def call(request: Callable[[Client], T], is_listing: bool = False, is_slow: bool = False) -> T:
    """Call at once: the caller has waited for its turn."""
    timeout = settings.SELTZ_TIMEOUT.total_seconds()
    client = _client(settings.SELTZ_BASE_URL, settings.SELTZ_API_KEY, timeout)
    try:
        result = request(client)
    except errors.SeltzError as error:
        # Any other refusal is about one run, not about the connection.
        is_trouble = type(error) in TROUBLES or is_listing
        # Nor does a slow site, which Seltz fetches for us, say anything about Seltz.
        if is_trouble and not (is_slow and isinstance(error, errors.Uncertain)):
            _record_failure(error, is_listing)
        raise
    _record_success(client)
    return result


def _record_success(client: Client) -> None:
    now = timezone.now()
    if Connection.objects.exclude(trouble="").filter(paused_until__lte=now).update(trouble=""):
        log.info("Seltz is answering again")
    Connection.change(failures=0, checked_at=now, is_sandbox=client.reached_sandbox)


@transaction.atomic
def _record_failure(error: errors.SeltzError, is_listing: bool) -> None:
    connection, now = Connection.lock(), timezone.now()
    trouble = TROUBLES.get(type(error), Trouble.UNREACHABLE)
    connection.failures += 1
    connection.checked_at = now
    is_serious = trouble != Trouble.UNREACHABLE or connection.failures >= OUTAGE_AFTER
    pause = timedelta(seconds=error.retry_after * random.uniform(1, 1.1))
    if is_listing and trouble == Trouble.UNREACHABLE and not isinstance(error, errors.Unreachable):
        connection.listing_failures += 1
        connection.listing_paused_until = now + backoff(connection.listing_failures, MAX_PAUSE)
    elif is_serious:
        pause = max(pause, backoff(connection.failures, MAX_PAUSE))
    if is_serious:
        if connection.trouble != trouble:
            log.warning("Seltz: %s: %r (request id %r)", trouble, error.message, error.request_id)
        connection.trouble, connection.detail = trouble, error.message
        connection.request_id = error.request_id[:200]
    connection.paused_until = max(connection.paused_until, now + pause)
    connection.save()
