"""Import the organisation's other runs, past and new, a page at a time.

A walk goes from the top of the listing down to a run below which we hold everything.
"""

from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from runs.models import EPOCH, ImportState
from runs.seltz import errors
from runs.sync import downtime, gateway, listing

INTERVAL = timedelta(seconds=30)


def is_due() -> bool:
    return ImportState.load().due_at <= timezone.now()


def import_page() -> bool:
    """Store the next page, and say whether the walk goes on."""
    state = ImportState.load()
    if state.cursor and gateway.is_listing_down():
        # One unreadable page of the past must not keep new runs out.
        ImportState.change(due_at=timezone.now() + INTERVAL)
        listing.sync_page(listing.FULL_PAGE)
        return False
    if not state.cursor:
        state.began_at, state.skipped = timezone.now(), False
    try:
        synced = listing.sync_page(listing.FULL_PAGE if state.cursor else listing.TOP, state.cursor)
    except (errors.NotFound, errors.InvalidRequest):
        # The cursor no longer resolves. Pages that we already hold are quick to pass again.
        ImportState.change(cursor="", due_at=timezone.now() + INTERVAL)
        return False
    ids = [run.id for run in synced.page.runs]
    if not state.cursor:
        state.top_id = ids[-1] if ids else ""
    state.skipped |= not synced.is_complete
    state.cursor = "" if state.imported_through_id in ids else synced.page.next
    if not state.cursor:
        _finish(state)
    state.save()
    return bool(state.cursor)


def _finish(state: ImportState) -> None:
    """A run may be listed late, so the mark rises only to what was on top a while ago."""
    now = timezone.now()
    downtime.close(state.began_at)
    state.due_at = now + INTERVAL
    if not state.skipped and state.next_through_seen_at + settings.SELTZ_SETTLE <= state.began_at:
        # The first walk may be very long, and the past need not be walked a second time.
        state.imported_through_id = (
            state.top_id if state.next_through_seen_at == EPOCH else state.next_through_id
        )
        state.next_through_id, state.next_through_seen_at = state.top_id, now
