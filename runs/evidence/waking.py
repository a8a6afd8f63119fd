"""Putting checks in line for matching when there is news of a page that they cite.

Thousands of a table's rows may cite one page. A few checks are woken at once, and a `Wakeup` leaves
the rest to the worker.
"""

from django.db.models import Max, QuerySet

from runs.core.lock import mark_changed, write_lock
from runs.models import Check, SkippedPage, StoredPage, Wakeup

CHECKS_AT_ONCE = 100


def wake_waiting(page_ids: list[int]) -> None:
    """Inside `write_lock`, for pages that are now fetched or given up."""
    if _wake_some_waiting(page_ids):
        Wakeup.objects.create(page_ids=page_ids)


def wake_skipping(pages: list[StoredPage]) -> None:
    """Inside `write_lock`, for pages of one scope that a person has just asked for.

    A batch shares its pages, so these may settle values in rows that were matched without them.
    """
    if pages and _wake_some_skipping(pages, SkippedPage.objects.all()):
        last = SkippedPage.objects.aggregate(id=Max("id"))["id"]
        if last is not None:
            Wakeup.objects.create(page_ids=[page.pk for page in pages], last_skipped_id=last)


def wake_next() -> bool:
    with write_lock():
        if not (wakeup := Wakeup.objects.order_by("id").first()):
            return False
        if wakeup.last_skipped_id is None:
            has_more = _wake_some_waiting(wakeup.page_ids)
        else:
            pages = list(StoredPage.objects.filter(pk__in=wakeup.page_ids).defer("text"))
            earlier = SkippedPage.objects.filter(pk__lte=wakeup.last_skipped_id)
            has_more = _wake_some_skipping(pages, earlier)
        if not has_more:
            wakeup.delete()
    return True


def _wake_some_waiting(page_ids: list[int]) -> bool:
    """True if there may be more."""
    waiting = Check.objects.filter(waits_for__in=page_ids)
    if ids := list(waiting.values_list("pk", flat=True)[:CHECKS_AT_ONCE]):
        Check.objects.filter(pk__in=ids).update(waits_for=None)
        mark_changed()
    return len(ids) == CHECKS_AT_ONCE


def _wake_some_skipping(pages: list[StoredPage], among: QuerySet[SkippedPage]) -> bool:
    """True if there may be more."""
    first = pages[0]
    skipped = among.filter(scope=first.scope, url__in=[page.url for page in pages])
    if runs := dict(skipped.order_by("run").values_list("id", "run")[:CHECKS_AT_ONCE]):
        checks = Check.objects.filter(run__in=runs.values())
        checks.update(asked_by_id=first.asked_by_id, asked_at=first.asked_at)
        SkippedPage.objects.filter(pk__in=runs).delete()
        mark_changed()
    return len(runs) == CHECKS_AT_ONCE
