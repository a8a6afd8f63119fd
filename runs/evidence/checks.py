"""Checking a result's sources: what it would cost, asking for it, and how far it has come."""

from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal

from django.conf import settings
from django.db.models import Count, QuerySet
from django.utils import timezone

from runs.core import permissions, spending
from runs.core.lock import mark_changed, write_lock
from runs.evidence import reading
from runs.models import Check, Run, Status, StoredPage, User
from runs.results import result


@dataclass(frozen=True, slots=True)
class Estimate:
    scope: str
    run_ids: list[int]
    urls: list[str]
    """Those that would be paid for: not yet fetched, and not on their way."""

    @property
    def cost(self) -> Decimal:
        return settings.SELTZ_PAGE_PRICE * len(self.urls)


def estimate(scope: str, runs: QuerySet[Run]) -> Estimate:
    completed = runs.filter(status=Status.COMPLETED).select_related("body").iterator(200)
    cited = {run.id: result.cited_urls(run.body.output) for run in completed}
    return Estimate(
        scope, list(cited), unfetched(scope, (u for urls in cited.values() for u in urls))
    )


def unfetched(scope: str, urls: Iterable[str]) -> list[str]:
    held = set(StoredPage.objects.filter(scope=scope, error="").values_list("url", flat=True))
    return [url for url in dict.fromkeys(urls) if url not in held]


def estimate_for(run: Run) -> Estimate:
    """On its own page, where even a table's answer has its report checked."""
    return Estimate(run.scope, [run.id], unfetched(run.scope, reading.result_of(run).cited_urls))


def titles(run: Run) -> dict[str, str]:
    check = getattr(run, "source_check", None)
    return check.titles if check else {}


def stored_pages(run: Run, urls: list[str]) -> dict[str, StoredPage]:
    """The latest try at each."""
    pages = StoredPage.objects.filter(scope=run.scope, url__in=urls).defer("text").order_by("id")
    return {page.url: page for page in pages}


def start(user: User, wanted: Estimate) -> None:
    permissions.require_submitter(user)
    with write_lock():
        spending.require_room(
            user, settings.SELTZ_PAGE_PRICE * len(unfetched(wanted.scope, wanted.urls))
        )
        start_reserved(user, wanted)


def start_reserved(user: User, wanted: Estimate) -> None:
    """For money that has been set aside."""
    with write_lock():
        now, price = timezone.now(), settings.SELTZ_PAGE_PRICE
        urls = unfetched(wanted.scope, wanted.urls)  # Again, now that nobody else can ask.
        asked = {"asked_by": user, "asked_at": now, "due_at": now, "cost": price}
        failed = StoredPage.objects.filter(scope=wanted.scope).exclude(error="")
        if not set(urls).isdisjoint(failed.values_list("url", flat=True)):
            # A batch shares its pages, so a retry may settle values in its other rows.
            Check.objects.filter(scope=wanted.scope, open_values__gt=0).update(asked_at=now)
        StoredPage.objects.bulk_create(
            StoredPage(scope=wanted.scope, url=url, **asked) for url in urls
        )
        Check.objects.bulk_create(
            (Check(run_id=run_id, scope=wanted.scope, asked_at=now) for run_id in wanted.run_ids),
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
