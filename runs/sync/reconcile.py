"""Settle creates whose outcome is unknown, by looking for them in Seltz's listing."""

import logging
from datetime import datetime

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from runs.core import health, lifecycle
from runs.models import Attempt, OwnError, Run, Status
from runs.notifications.inbox import Message
from runs.seltz.envelope import ListingPage
from runs.seltz.errors import SeltzError
from runs.sync import holds, listing

log = logging.getLogger(__name__)

MAX_TRIES = 3


def in_doubt() -> QuerySet[Attempt]:
    ended = Attempt.objects.filter(ends_at__lte=timezone.now())
    return ended.exclude(unrelated_key_digest=health.key_digest())


def resolve_unknown_creates() -> None:
    """Reading a page adopts what is on it. An attempt that is left over was not there."""
    began, attempts = timezone.now(), list(in_doubt())
    if not attempts:
        return
    if all(attempt.ends_at + settings.SELTZ_SETTLE > began for attempt in attempts):
        listing.look()  # Too soon to call any absent, which is what takes a whole look.
        return
    bounds = [attempt.synced_since for attempt in attempts if attempt.synced_since]
    synced_since = min(bounds) if len(bounds) == len(attempts) else None
    # A key whose runs this listing holds is of the same organisation.
    related_keys = {health.key_digest()}
    for synced in listing.walk(first_limit=25):
        listed = Run.objects.filter(seltz_id__in=[run.id for run in synced.page.runs])
        related_keys.update(listed.values_list("key_digest", flat=True))
        if not in_doubt().exists():
            return
        if synced_since and _reaches(synced.page, synced_since):
            break
    for attempt in attempts:
        if attempt.ends_at + settings.SELTZ_SETTLE > began:
            continue
        if attempt.key_digest in related_keys:
            _conclude_absent(attempt)
        else:
            _ask_an_admin(attempt)


def _ask_an_admin(attempt: Attempt) -> None:
    """Another organisation's listing proves nothing. The old key may also yet come back."""
    with lifecycle.locked_run(attempt.run_id) as run:
        if not in_doubt().filter(pk=attempt.pk).update(unrelated_key_digest=health.key_digest()):
            return
        lifecycle.set_error(run, SeltzError("", code=OwnError.KEY_CHANGED))
        lifecycle.save(run)
        detail = "The API key changed while it was being sent, so we cannot tell if it started."
        holds.ask_for_decision(run, Message(f"Decide: {run}", detail, run.get_absolute_url()), True)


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
        if run.error_code == OwnError.KEY_CHANGED:
            lifecycle.set_error(run, None)
        if run.cancel_asked_at:
            lifecycle.end_locally(run, Status.CANCELLED)
        elif run.tries >= MAX_TRIES:
            lifecycle.end_locally(run, Status.UNCONFIRMED)
        else:
            lifecycle.save(run)
