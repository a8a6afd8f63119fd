"""Every call to Seltz passes here: it waits for the shared budget, and reports how it went."""

import functools
import logging
import random
import time
from collections.abc import Callable
from datetime import timedelta
from typing import TypeVar

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from runs.core.backoff import backoff
from runs.models import SeltzHealth, Trouble
from runs.seltz import errors
from runs.seltz.client import Client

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


def client() -> Client:
    timeout = settings.SELTZ_TIMEOUT.total_seconds()
    return _client(settings.SELTZ_BASE_URL, settings.SELTZ_API_KEY, timeout)


def wait_for_listing(limit: int) -> int:
    """`wait_for_turn` for a page of the listing. Returns how many runs to ask for."""
    seltz = SeltzHealth.load()
    if seltz.listing_paused_until > timezone.now():
        raise Paused
    wait_for_turn()
    # A page of long reports may be too heavy to arrive in time.
    return max(limit >> min(seltz.listing_failures, 4), min(limit, 10))


def is_listing_down() -> bool:
    return SeltzHealth.load().listing_failures >= OUTAGE_AFTER


def wait_for_turn() -> None:
    with transaction.atomic():
        seltz, now = SeltzHealth.lock(), timezone.now()
        if seltz.paused_until > now:
            raise Paused
        turn = max(seltz.next_request_at, now)
        gap = timedelta(seconds=1 / settings.SELTZ_REQUESTS_PER_SECOND)
        SeltzHealth.change(next_request_at=turn + gap)
    if turn > now:
        time.sleep(min((turn - now).total_seconds(), MAX_PAUSE))
        if is_paused():
            raise Paused


def is_paused() -> bool:
    return SeltzHealth.objects.filter(paused_until__gt=timezone.now()).exists()


def call(request: Callable[[Client], T], is_listing: bool = False, is_slow: bool = False) -> T:
    """Call at once: the caller has waited for its turn."""
    try:
        result = request(client())
    except errors.SeltzError as error:
        # Any other refusal is about one run, not about the connection.
        is_trouble = type(error) in TROUBLES or is_listing
        # Nor does a slow site say anything about research, and Fetch has a rate limit of its own.
        if is_trouble and not (
            is_slow and isinstance(error, errors.Uncertain | errors.RateLimited)
        ):
            _record_failure(error, is_listing)
        raise
    _record_success(is_listing)
    return result


def _record_success(is_listing: bool) -> None:
    now = timezone.now()
    if SeltzHealth.objects.exclude(trouble="").filter(paused_until__lte=now).update(trouble=""):
        log.info("Seltz is answering again")
    more = {"listing_failures": 0} if is_listing else {}
    SeltzHealth.change(failures=0, checked_at=now, is_sandbox=client().reached_sandbox, **more)


@transaction.atomic
def _record_failure(error: errors.SeltzError, is_listing: bool) -> None:
    seltz, now = SeltzHealth.lock(), timezone.now()
    trouble = TROUBLES.get(type(error), Trouble.UNREACHABLE)
    # Calls that were under way together fail together, which must not lengthen the pause.
    seltz.failures += seltz.paused_until <= now
    seltz.checked_at = now
    is_serious = trouble != Trouble.UNREACHABLE or seltz.failures >= OUTAGE_AFTER
    pause = timedelta(seconds=error.retry_after * random.uniform(1, 1.1))
    if is_listing and trouble == Trouble.UNREACHABLE and not isinstance(error, errors.Unreachable):
        seltz.listing_failures += 1
        seltz.listing_paused_until = now + backoff(seltz.listing_failures, MAX_PAUSE)
    elif is_serious:
        pause = max(pause, backoff(seltz.failures, MAX_PAUSE))
    if is_serious:
        if seltz.trouble != trouble:
            log.warning("Seltz: %s: %r (request id %r)", trouble, error.message, error.request_id)
        seltz.trouble, seltz.detail = trouble, error.message
        seltz.request_id = error.request_id[:200]
    seltz.paused_until = max(seltz.paused_until, now + pause)
    seltz.save()
