"""Fetch the pages that were asked for, through Seltz. We never connect to a source ourselves."""

import logging
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from runs.core.backoff import backoff
from runs.core.lock import mark_changed, write_lock
from runs.models import SeltzHealth, StoredPage
from runs.seltz import errors
from runs.seltz.client import FETCH_SECONDS_PER_URL
from runs.seltz.envelope import Fetched
from runs.sync import gateway

log = logging.getLogger(__name__)

AT_ONCE = 10
MAX_TRIES = 3
RETRY_PERIOD = timedelta(hours=6)  # For refusals that cost nothing, such as no connection.
MAX_PAGE_LENGTH = 2_000_000


def due() -> QuerySet[StoredPage]:
    return StoredPage.objects.filter(due_at__lte=timezone.now())


def fetch_next() -> bool:
    gateway.wait_for_turn()
    pages = _claim()
    if not pages:
        return due().exists()
    urls = [page.url for page in pages]
    try:
        replies = gateway.call(lambda client: client.fetch(urls), is_slow=True)
    except errors.SeltzError as error:
        log.warning("Fetch: %r (request id %r)", error.message, error.request_id)
        _record(pages, {}, error)
    else:
        _record(pages, replies, errors.Uncertain("Seltz’s reply left this page out"))
    return True


def _claim() -> list[StoredPage]:
    with write_lock():
        first = due().order_by("due_at", "id").first()
        if first is None:
            return []
        if first.tries >= MAX_TRIES:  # Our own crashes count too.
            _give_up(first, "No answer came", is_free=False)
            mark_changed()
            return []
        # After a failure each goes alone, so that one bad address cannot spoil the others.
        fresh = due().filter(scope=first.scope, tries=0).order_by("id")
        pages = [first] if first.tries else list(fresh[:AT_ONCE])
        longest = timedelta(seconds=FETCH_SECONDS_PER_URL * len(pages) + 30)
        for page in pages:
            page.tries, page.due_at = page.tries + 1, timezone.now() + longest
            page.save(update_fields=["tries", "due_at"])
    return pages


def _record(pages: list[StoredPage], replies: dict[str, Fetched], error: errors.SeltzError) -> None:
    """`error` applies to each page that has no reply."""
    now = timezone.now()
    with write_lock():
        for page in pages:
            reply = replies.get(page.url)
            if reply and not reply.error:
                page.text, page.fetched_at, page.due_at = (
                    reply.markdown[:MAX_PAGE_LENGTH],
                    now,
                    None,
                )
                page.save()
            elif reply:
                _give_up(page, reply.error)
            elif isinstance(error, errors.InsufficientCredits):
                SeltzHealth.change(out_of_credit_at=now)
                _give_up(page, "The Seltz account is out of credit")
            elif _is_last_try(page, error):
                # Seltz may have fetched and billed a page that never reached us.
                _give_up(page, error.message, is_free=not isinstance(error, errors.Uncertain))
            else:
                page.tries -= isinstance(error, errors.RETRYABLE)  # Nothing was tried, or paid.
                page.due_at = now + backoff(page.tries + 2, gateway.MAX_PAUSE)
                page.save(update_fields=["tries", "due_at"])
        mark_changed()


def _is_last_try(page: StoredPage, error: errors.SeltzError) -> bool:
    if isinstance(error, errors.RETRYABLE):
        return timezone.now() - page.asked_at > RETRY_PERIOD
    return page.tries >= MAX_TRIES


def _give_up(page: StoredPage, why: str, is_free: bool = True) -> None:
    unsettled = StoredPage.objects.filter(pk=page.pk, fetched_at=None)
    unsettled.update(
        due_at=None, cost=0 if is_free else page.cost, error=why[:300] or "No reason was given"
    )
