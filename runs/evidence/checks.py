"""Checking a result's sources: what it would cost, asking for it, and how far it has come."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import NamedTuple

from django.conf import settings
from django.db.models import Count, Q, QuerySet
from django.utils import timezone

from runs.core import permissions, spending
from runs.core.lock import mark_changed, write_lock
from runs.evidence import waking
from runs.models import Check, Run, StoredPage, User
from runs.results import result

URLS_PER_QUERY = 500
# Pages are asked for under the write lock: so many by a request, and by a step of the worker.
PAGES_OF_A_PRESS = 500
PAGES_OF_A_STEP = 125


@dataclass(frozen=True, slots=True)
class Estimate:
    scope: str
    run_id: int
    """It bears the cost of the pages, also of those that other runs of its batch cite."""
    urls: list[str]
    """Those that would be paid for: not yet fetched, and not on their way."""

    @property
    def cost(self) -> Decimal:
        return settings.SELTZ_PAGE_PRICE * len(self.urls)


class Standing(NamedTuple):
    awaited: int | None
    """The id of the last in line of the pages that are on their way."""
    missing: set[str]
    """Neither fetched nor on their way."""
    unasked: set[str]


def pages_of(run: Run) -> list[str]:
    """Those that a check of it fetches, the most wanted first."""
    output = run.body.output
    return result.cited_urls(output) if run.batch_id else result.read(output).cited_urls


def count_unread(run: Run) -> int:
    return len(unfetched(run.scope, pages_of(run)))


def affordable(urls: list[str], money: Decimal) -> list[str]:
    price = settings.SELTZ_PAGE_PRICE
    return urls[: int(money // price)] if price else urls


def unfetched(scope: str, urls: Iterable[str]) -> list[str]:
    return _not_among(scope, urls, Q(error=""))


def untried(scope: str, urls: Iterable[str], since: datetime | None = None) -> list[str]:
    """A page that could not be read may have been billed, so only a person asks for it again.

    Where one has, the failures from before then do not count.
    """
    counted = Q(error="") | Q(asked_at__gte=since) if since else Q()
    return _not_among(scope, urls, counted)


def standing(scope: str, urls: set[str]) -> Standing:
    """Read at one moment, so that a page which is settled meanwhile is not missed."""
    tries = [t for some in _tries(scope, urls) for t in some.values("id", "url", "due_at", "error")]
    return Standing(
        awaited=max((each["id"] for each in tries if each["due_at"]), default=None),
        missing=urls - {each["url"] for each in tries if not each["error"]},
        unasked=urls - {each["url"] for each in tries},
    )


def _not_among(scope: str, urls: Iterable[str], counted: Q) -> list[str]:
    urls = list(dict.fromkeys(urls))
    parts = (some.filter(counted).values_list("url", flat=True) for some in _tries(scope, urls))
    held = {url for part in parts for url in part}
    return [url for url in urls if url not in held]


def _tries(scope: str, urls: Iterable[str]) -> Iterator[QuerySet[StoredPage]]:
    listed = list(urls)
    for at in range(0, len(listed), URLS_PER_QUERY):
        yield StoredPage.objects.filter(scope=scope, url__in=listed[at : at + URLS_PER_QUERY])


def estimate_for(run: Run, cited: list[str]) -> Estimate:
    """On its own page, where even a table's answer has its report checked."""
    return Estimate(run.scope, run.id, unfetched(run.scope, cited)[:PAGES_OF_A_PRESS])


def titles(run: Run) -> dict[str, str]:
    check = getattr(run, "source_check", None)
    return check.titles if check else {}


def stored_pages(run: Run, urls: list[str]) -> dict[str, StoredPage]:
    """The latest try at each."""
    pages = StoredPage.objects.filter(scope=run.scope, url__in=urls).defer("text").order_by("id")
    return {page.url: page for page in pages}


def start(user: User, run: Run, wanted: Estimate) -> None:
    permissions.require_submitter(user)
    with write_lock():
        cost = settings.SELTZ_PAGE_PRICE * len(unfetched(wanted.scope, wanted.urls))
        spending.require_room(user, cost, run.current_project())
        start_reserved(user, [wanted])


def start_reserved(user: User, wanted: list[Estimate]) -> None:
    """For money that has been set aside. Each run comes once."""
    with write_lock():
        now, checks = timezone.now(), []
        asked = {"asked_by_id": user.pk, "asked_at": now}
        for each in wanted:
            urls = unfetched(each.scope, each.urls)  # Again, now that nobody else can ask.
            own = asked | {"scope": each.scope, "run_id": each.run_id}
            pages = StoredPage.objects.bulk_create(
                StoredPage(url=url, due_at=now, cost=settings.SELTZ_PAGE_PRICE, **own)
                for url in urls
            )
            waking.wake_skipping(pages)
            checks.append(Check(waits_for=pages[-1] if pages else None, **own))
        Check.objects.bulk_create(
            checks,
            update_conflicts=True,
            unique_fields=["run"],
            update_fields=[*asked, "waits_for"],
        )
        # Until matching counts what is still missing.
        Run.objects.filter(pk__in=[each.run_id for each in wanted]).update(unread_pages=0)
        mark_changed()


def version(run: Run) -> str:
    """For its live page: it moves as its own pages come in. The verdicts move its revision."""
    check = getattr(run, "source_check", None)
    if not (check and check.asked_at):
        return ""
    return f"{check.waits_for_id} {run.pages.aggregate(waiting=Count('due_at'))['waiting']}"


def progress(pages: dict[str, StoredPage]) -> dict[str, int]:
    return {"pages": len(pages), "waiting": sum(bool(page.due_at) for page in pages.values())}
