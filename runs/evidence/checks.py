"""Checking a result's sources: what it would cost, asking for it, and how far it has come."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal

from django.conf import settings
from django.db.models import Count, QuerySet
from django.utils import timezone

from runs.core import permissions, spending
from runs.core.lock import mark_changed, write_lock
from runs.models import Check, Run, SkippedPage, StoredPage, User
from runs.results import result

URLS_PER_QUERY = 500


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


def pages_of(run: Run) -> list[str]:
    """Those that a check of it fetches, the most wanted first."""
    output = run.body.output
    return result.cited_urls(output) if run.batch_id else result.read(output).cited_urls


def unfetched(scope: str, urls: Iterable[str]) -> list[str]:
    return _not_among(StoredPage.objects.filter(scope=scope, error=""), urls)


def untried(scope: str, urls: Iterable[str]) -> list[str]:
    """A page that could not be read may have been billed, so only a person asks for it again."""
    return _not_among(StoredPage.objects.filter(scope=scope), urls)


def _not_among(pages: QuerySet[StoredPage], urls: Iterable[str]) -> list[str]:
    found = list[str]()
    for some in _in_parts(list(dict.fromkeys(urls))):
        held = set(pages.filter(url__in=some).values_list("url", flat=True))
        found += (url for url in some if url not in held)
    return found


def _in_parts(urls: list[str]) -> Iterator[list[str]]:
    return (urls[at : at + URLS_PER_QUERY] for at in range(0, len(urls), URLS_PER_QUERY))


def estimate_for(run: Run, cited: list[str]) -> Estimate:
    """On its own page, where even a table's answer has its report checked."""
    return Estimate(run.scope, run.id, unfetched(run.scope, cited))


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
        start_reserved(user, wanted)


def start_reserved(user: User, wanted: Estimate) -> None:
    """For money that has been set aside."""
    with write_lock():
        now, price = timezone.now(), settings.SELTZ_PAGE_PRICE
        urls = unfetched(wanted.scope, wanted.urls)  # Again, now that nobody else can ask.
        asked = {"asked_by": user, "asked_at": now, "due_at": now, "cost": price}
        if untried(wanted.scope, urls) != urls:
            # A batch shares its pages, so a retry may settle values in its other rows.
            Check.objects.filter(scope=wanted.scope, open_values__gt=0).update(asked_at=now)
        for some in _in_parts(urls):
            skipped = SkippedPage.objects.filter(scope=wanted.scope, url__in=some)
            Check.objects.filter(run__in=skipped.values("run")).update(asked_at=now)
            skipped.delete()
        StoredPage.objects.bulk_create(
            StoredPage(scope=wanted.scope, run_id=wanted.run_id, url=url, **asked) for url in urls
        )
        Check.objects.bulk_create(
            [Check(run_id=wanted.run_id, scope=wanted.scope, asked_at=now)],
            update_conflicts=True,
            unique_fields=["run"],
            update_fields=["asked_at"],
        )
        mark_changed()


def progress(scope: str) -> dict[str, int]:
    counts = StoredPage.objects.filter(scope=scope).aggregate(
        pages=Count("url", distinct=True), waiting=Count("due_at")
    )
    return counts | Check.objects.filter(scope=scope).aggregate(
        runs=Count("run"), to_match=Count("asked_at")
    )
