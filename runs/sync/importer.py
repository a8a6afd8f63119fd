"""Import the organisation's other runs, past and new, a page at a time.

A walk goes from the top of the listing down to a run below which we hold everything.
"""

from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from runs.models import EPOCH, ImportState, Run
from runs.seltz import errors
from runs.sync import downtime, gateway, listing

INTERVAL = timedelta(seconds=30)
# Even an idle walk reads the newest run. If its report is very long, we look less often.
IDLE_BYTES_PER_SECOND = 1500
MAX_INTERVAL = 5 * INTERVAL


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
        state.page_size = _runs_to_mark(state) or listing.TOP
    try:
        synced = listing.sync_page(min(state.page_size, listing.FULL_PAGE), state.cursor)
    except (errors.NotFound, errors.InvalidRequest):
        # The cursor no longer resolves. Pages that we already hold are quick to pass again.
        ImportState.change(cursor="", due_at=timezone.now() + INTERVAL)
        return False
    ids = [run.id for run in synced.page.runs]
    if not state.cursor:
        # The first mark is set with no second look, so it leaves room for runs listed late.
        state.top_id = ids[-1 if state.next_through_seen_at == EPOCH else 0] if ids else ""
    state.skipped |= not synced.is_complete
    state.cursor = "" if state.imported_through_id in ids else synced.page.next
    if state.cursor:
        # Where there were new runs there may be more, so the pages grow.
        known = _runs_to_mark(state, below=ids[-1]) if ids else 0
        state.page_size = known + 3 * synced.new if known else listing.FULL_PAGE
    else:
        _finish(state)
    state.save()
    return bool(state.cursor)


def _runs_to_mark(state: ImportState, below: str = "") -> int:
    """How many of the runs that we hold are left to pass, up to a page. 0 if we cannot tell."""
    ends = Run.objects.filter(seltz_id__in=[state.imported_through_id, below])
    times = dict(ends.values_list("seltz_id", "accepted_at"))
    if not (mark := times.get(state.imported_through_id)):
        return 0
    if not (passed := times.get(below)):
        # Not those that share the mark's time: they may be below it, and would be read for ever.
        return listing.expected().filter(accepted_at__gt=mark)[: listing.FULL_PAGE].count() + 1
    left = listing.expected().filter(accepted_at__range=(mark, passed)).exclude(seltz_id=below)
    return left[: listing.FULL_PAGE].count()


def _finish(state: ImportState) -> None:
    """A run may be listed late, so the mark rises only to what was on top a while ago."""
    now = timezone.now()
    downtime.close(state.began_at)
    size = listing.expected().values_list("size", flat=True).first() or 0
    rest = timedelta(seconds=size / IDLE_BYTES_PER_SECOND)
    state.due_at = now + min(max(rest, INTERVAL), MAX_INTERVAL)
    if not state.skipped and state.next_through_seen_at + settings.SELTZ_SETTLE <= state.began_at:
        # The first walk may be very long, and the past need not be walked a second time.
        state.imported_through_id = (
            state.top_id if state.next_through_seen_at == EPOCH else state.next_through_id
        )
        state.next_through_id, state.next_through_seen_at = state.top_id, now
