"""Fetch the pages that were asked for, through Seltz. We never connect to a source ourselves."""

import logging
from datetime import datetime, timedelta

from django.db.models import Exists, QuerySet
from django.utils import timezone

from runs.core import permissions
from runs.core.backoff import backoff
from runs.core.lock import mark_changed, write_lock
from runs.evidence.jobs import failures
from runs.models import SeltzHealth, StoredPage
from runs.results import links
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
    now = timezone.now()
    is_paused = Exists(StoredPage.objects.filter(paused_until__gt=now))
    return StoredPage.objects.filter(~is_paused, due_at__lte=now)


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


def withdraw(pages: QuerySet[StoredPage], why: str) -> None:
    """Of these, what is not fetched yet will not be, unless someone checks the sources again."""
    with write_lock():
        pages.filter(due_at__isnull=False, tries=0).update(cost=0)
        if pages.filter(due_at__isnull=False).update(due_at=None, error=why):
            mark_changed()


def _claim() -> list[StoredPage]:
    with write_lock():
        if barred := permissions.non_submitters():
            withdraw(due().filter(asked_by__in=barred), "Whoever asked for it may no longer spend")
        first = due().order_by("due_at", "id").first()
        if first is None:
            return []
        if first.tries >= MAX_TRIES:  # Our own crashes count too.
            _give_up(first, "Seltz did not answer", is_free=False)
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
    reasons = {url: failures.of_reply(reply) for url, reply in replies.items()}
    with write_lock():
        for page in pages:
            if reply := replies.get(page.url):
                _record_reply(page, reply, reasons[page.url])
            else:
                _record_error(page, error)
        mark_changed()


def _record_reply(page: StoredPage, reply: Fetched, failure: str) -> None:
    if links.fetchable(reply.final_url).rstrip("/") not in ("", page.url.rstrip("/")):
        _unsettled(page).update(final_url=links.fetchable(reply.final_url))
    if not failure:
        text = reply.markdown[:MAX_PAGE_LENGTH]
        _unsettled(page).update(due_at=None, fetched_at=timezone.now(), text=text)
    elif reply.error_code == "upstream_error" and page.tries < MAX_TRIES:
        _try_later(page)
    else:
        _give_up(page, failure, is_free=not reply.is_ok)


def _record_error(page: StoredPage, error: errors.SeltzError) -> None:
    if error.retry_after or isinstance(error, errors.RateLimited):
        _unsettled(page).update(paused_until=_end_of_pause(page, error))
    if isinstance(error, errors.InsufficientCredits):
        SeltzHealth.change(out_of_credit_at=timezone.now())
        _give_up(page, failures.of_call(error), is_free=True)
    elif _is_last_try(page, error):
        # Seltz may have fetched and billed a page that never reached us.
        _give_up(page, failures.of_call(error), is_free=not isinstance(error, errors.Uncertain))
    else:
        page.tries -= isinstance(error, errors.RETRYABLE)  # Nothing was tried, or paid.
        _try_later(page)


def _end_of_pause(page: StoredPage, error: errors.SeltzError) -> datetime:
    """Where Seltz names no time, waiting as long again as the page has waited doubles the pause."""
    now = timezone.now()
    waited = (now - page.asked_at).total_seconds()
    return now + timedelta(seconds=error.retry_after or min(waited, gateway.MAX_PAUSE))


def _is_last_try(page: StoredPage, error: errors.SeltzError) -> bool:
    if isinstance(error, errors.RETRYABLE):
        return timezone.now() - page.asked_at > RETRY_PERIOD
    return page.tries >= MAX_TRIES


def _try_later(page: StoredPage) -> None:
    due_at = timezone.now() + backoff(page.tries + 2, gateway.MAX_PAUSE)
    _unsettled(page).update(tries=page.tries, due_at=due_at)


def _give_up(page: StoredPage, why: str, is_free: bool) -> None:
    _unsettled(page).update(due_at=None, cost=0 if is_free else page.cost, error=why[:300])


def _unsettled(page: StoredPage) -> QuerySet[StoredPage]:
    """A worker that comes back late must not change what another has settled and charged."""
    return StoredPage.objects.filter(pk=page.pk, due_at__isnull=False)
