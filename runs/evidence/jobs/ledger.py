"""The books of fetching: which pages are out, what came back, and what may have been billed."""

from datetime import datetime, timedelta
from typing import Any

from django.db.models import F, QuerySet
from django.utils import timezone

from runs.core import permissions
from runs.core.backoff import backoff
from runs.core.lock import mark_changed, write_lock
from runs.evidence import waking
from runs.evidence.jobs import failures
from runs.models import SeltzHealth, StoredPage
from runs.models.evidence import LAST_TIMEOUT
from runs.results import links
from runs.seltz import errors
from runs.seltz.envelope import Fetched
from runs.sync import gateway

PAGES_IN_A_CALL = 20
WITHDRAWN_AT_ONCE = 250
MAX_TRIES = 3
RETRY_PERIOD = timedelta(hours=6)  # For refusals that cost nothing, such as no connection.
MAX_PAGE_LENGTH = 2_000_000


def due() -> QuerySet[StoredPage]:
    now = timezone.now()
    if (_latest_pause() or now) > now:
        return StoredPage.objects.none()
    return StoredPage.objects.filter(due_at__lte=now)


def _latest_pause() -> datetime | None:
    paused = StoredPage.objects.filter(paused_until__isnull=False).order_by("paused_until")
    return paused.values_list("paused_until", flat=True).last()


def is_due() -> bool:
    """In the order of an index, or PostgreSQL may read through all that is settled."""
    return due().order_by("timeout").values("timeout").first() is not None


def claim(due: QuerySet[StoredPage], lasting: timedelta) -> list[StoredPage]:
    """The pages of one call, from those of one person's check."""
    with write_lock():
        due = due.order_by("due_at", "id")
        if not (first := due.first()):
            return []
        if not permissions.can_submit(first.asked_by):
            some = list(due.values_list("id", flat=True)[:WITHDRAWN_AT_ONCE])
            why = "Whoever asked for it may no longer spend"
            withdraw(StoredPage.objects.filter(pk__in=some), why)
            return []
        # After a failure each goes alone, so that one bad address cannot spoil the others.
        pages = [first] if first.tries else list(due.filter(tries=0)[:PAGES_IN_A_CALL])
        if first.is_sent:  # Its worker died.
            if first.tries >= MAX_TRIES:
                _give_up(first, "Seltz did not answer", is_free=False)
                _wake_checks(pages)
                return []
            _update(first, **_lost_reply())
        for page in pages:
            page.tries += 1
        StoredPage.objects.filter(pk__in=[page.pk for page in pages]).update(
            tries=F("tries") + 1, is_sent=True, due_at=timezone.now() + lasting
        )
    return pages


def withdraw(pages: QuerySet[StoredPage], why: str) -> int:
    """Of these, what is not fetched yet will not be, unless someone checks the sources again."""
    with write_lock():
        ids = list(pages.filter(due_at__isnull=False).values_list("id", flat=True))
        waiting = StoredPage.objects.filter(pk__in=ids)
        waiting.filter(is_sent=False).update(cost=F("lost_cost"))
        waiting.update(due_at=None, error=why)
        waking.wake_waiting(ids)
        mark_changed()
    return len(ids)


def record(pages: list[StoredPage], replies: dict[str, Fetched], error: errors.SeltzError) -> None:
    """`error` applies to each page that has no reply. It can be repeated if the write fails."""
    reasons = {url: failures.of_reply(reply) for url, reply in replies.items()}
    with write_lock():
        for page in pages:
            if reply := replies.get(page.url):
                _record_reply(page, reply, reasons[page.url])
            else:
                _record_error(page, error)
        _wake_checks(pages)


def _wake_checks(pages: list[StoredPage]) -> None:
    now = StoredPage.objects.filter(pk__in=[page.pk for page in pages]).values_list("id", "due_at")
    waking.wake_waiting([pk for pk, due_at in now if due_at is None])


def _record_reply(page: StoredPage, reply: Fetched, failure: str) -> None:
    if links.fetchable(reply.final_url).rstrip("/") not in ("", page.url.rstrip("/")):
        _update(page, final_url=links.fetchable(reply.final_url))
    if not failure:
        text = reply.markdown[:MAX_PAGE_LENGTH]
        _update(page, due_at=None, fetched_at=timezone.now(), text=text)
    elif reply.error_code == "timeout" and page.timeout < LAST_TIMEOUT:
        again = {"due_at": timezone.now(), "tries": page.tries - 1, "is_sent": False}
        _update(page, timeout=LAST_TIMEOUT, **again)
    elif reply.error_code == "upstream_error" and page.tries < MAX_TRIES:
        _try_later(page, page.tries)
    else:
        _give_up(page, failure, is_free=not reply.is_ok)


def _record_error(page: StoredPage, error: errors.SeltzError) -> None:
    may_be_billed = isinstance(error, errors.Uncertain)
    if error.retry_after or isinstance(error, errors.RateLimited):
        _update(page, paused_until=_end_of_pause(page, error))
    if isinstance(error, errors.InsufficientCredits):
        SeltzHealth.change(out_of_credit_at=timezone.now())
        _give_up(page, failures.of_call(error), is_free=True)
    elif _is_last_try(page, error):
        _give_up(page, failures.of_call(error), is_free=not may_be_billed)
    else:
        tries = page.tries - isinstance(error, errors.RETRYABLE)  # Nothing was tried, or paid.
        _try_later(page, tries, **(_lost_reply() if may_be_billed else {}))


def _lost_reply() -> dict[str, Any]:
    """All that it has cost so far may have been billed, and the next try costs its price again."""
    return {"lost_cost": F("cost"), "cost": F("cost") + F("cost") - F("lost_cost")}


def _end_of_pause(page: StoredPage, error: errors.SeltzError) -> datetime:
    """Where Seltz names no time, waiting as long again as the page has waited doubles the pause."""
    now = timezone.now()
    waited = (now - page.asked_at).total_seconds()
    return now + timedelta(seconds=error.retry_after or min(waited, gateway.MAX_PAUSE))


def _is_last_try(page: StoredPage, error: errors.SeltzError) -> bool:
    if isinstance(error, errors.RETRYABLE):
        return timezone.now() - page.asked_at > RETRY_PERIOD
    return page.tries >= MAX_TRIES


def _try_later(page: StoredPage, tries: int, **more: Any) -> None:
    due_at = timezone.now() + backoff(tries + 2, gateway.MAX_PAUSE)
    _update(page, tries=tries, due_at=due_at, is_sent=False, **more)


def _give_up(page: StoredPage, why: str, is_free: bool) -> None:
    _update(page, due_at=None, cost=F("lost_cost" if is_free else "cost"), error=why[:300])


def _update(page: StoredPage, **values: Any) -> None:
    """A worker that comes back late must not change what another has settled and charged."""
    StoredPage.objects.filter(pk=page.pk, due_at__isnull=False).update(**values)
