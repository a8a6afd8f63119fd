"""Settle creates whose outcome is unknown, by looking for them in Seltz's listing."""

import logging
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from runs.core import lifecycle
from runs.models import Attempt, OwnError, Status
from runs.seltz.envelope import ListingPage
from runs.sync import gateway, listing

log = logging.getLogger(__name__)

MAX_TRIES = 3
# A wrong key is often put right again, and the run can then still be found.
KEY_CHANGE_WAIT = timedelta(hours=1)


def in_doubt() -> QuerySet[Attempt]:
    return Attempt.objects.filter(ends_at__lte=timezone.now())


def resolve_unknown_creates() -> None:
    """Reading a page adopts what is on it. An attempt that is left over was not there."""
    began, attempts = timezone.now(), list(in_doubt())
    if not attempts:
        return
    bounds = [attempt.synced_since for attempt in attempts if attempt.synced_since]
    synced_since = min(bounds) if len(bounds) == len(attempts) else None
    for synced in listing.walk(first_limit=25):
        if not in_doubt().exists():
            return
        if synced_since and _reaches(synced.page, synced_since):
            break
    for attempt in attempts:
        is_same_key = attempt.key_digest == gateway.key_digest()
        if attempt.ends_at + (settings.SELTZ_SETTLE if is_same_key else KEY_CHANGE_WAIT) <= began:
            _conclude_absent(attempt)


def _reaches(page: ListingPage, synced_since: datetime) -> bool:
    # Three, so that one run with an odd date does not end the search.
    return sum(1 for run in page.runs if run.created_at and run.created_at < synced_since) >= 3


def _conclude_absent(attempt: Attempt) -> None:
    with lifecycle.locked_run(attempt.run_id) as run:
        deleted, _ = Attempt.objects.filter(pk=attempt.pk).delete()
        if not deleted:
            return
        run.tries += 1
        log.warning("Run %s is not in Seltz's listing after try %s", run.id, run.tries)
        if attempt.key_digest != gateway.key_digest():
            # The new key may show another organisation's listing, which proves nothing.
            run.error_code = OwnError.KEY_CHANGED
            lifecycle.end_locally(run, Status.UNCONFIRMED)
        elif run.cancel_asked_at:
            lifecycle.end_locally(run, Status.CANCELLED)
        elif run.tries >= MAX_TRIES:
            lifecycle.end_locally(run, Status.UNCONFIRMED)
        else:
            lifecycle.save(run)
