"""Follow the runs that Seltz is working on, with as few requests as will cover them."""

from collections.abc import Callable
from datetime import timedelta
from itertools import islice
from math import ceil

from django.db.models import QuerySet
from django.utils import timezone

from runs.core import lifecycle
from runs.core.backoff import backoff
from runs.models import AT_SELTZ, Run, Status
from runs.seltz import errors
from runs.seltz.client import Client
from runs.seltz.envelope import Envelope
from runs.sync import gateway, listing

GETS_PER_ROUND = 20
MAX_WAIT = 300
# So many 404s end a run that its owner wants cancelled. Others are asked for without end.
GIVE_UP_AFTER = 8
# A page of finished runs is heavy with their outputs, and counts as two requests.
FINISHED_COST = 1 / listing.FULL_PAGE
MAX_DEPTH = 20_000


def outstanding() -> QuerySet[Run]:
    return Run.objects.filter(status__in=AT_SELTZ)


def due() -> QuerySet[Run]:
    return outstanding().filter(due_at__lte=timezone.now())


def poll() -> None:
    seen = _poll_by_listing()
    waiting = due().order_by("due_at").values_list("id", "seltz_id")
    unseen = (run_id for run_id, seltz_id in waiting if seltz_id not in seen)
    for run in Run.objects.filter(pk__in=list(islice(unseen, GETS_PER_ROUND))):
        refresh_run(run, Client.get)


def best_depth(is_outstanding: list[bool]) -> int:
    """How far down the listing to read, given which of its runs, newest first, we wait for.

    Each outstanding run that the pages cover saves one `get`.
    """
    best, best_saving, covered = 0, 0.0, 0
    for depth, wanted in enumerate(is_outstanding, 1):
        covered += wanted
        saving = covered - ceil(depth / listing.FULL_PAGE) - (depth - covered) * FINISHED_COST
        if saving > best_saving:
            best, best_saving = depth, saving
    return best


def _poll_by_listing() -> set[str]:
    # We import every run, so our own table tells how deep each one lies in Seltz's listing.
    count = due().count()
    newest = Run.objects.filter(accepted_at__isnull=False).order_by("-accepted_at")
    rows = newest.values_list("seltz_id", "status")[
        : min((count - 1) * 50, MAX_DEPTH) if count else 0
    ]
    depth = best_depth([status in AT_SELTZ for _, status in rows])
    wanted = {seltz_id for seltz_id, status in list(rows)[:depth] if status in AT_SELTZ}
    seen: set[str] = set()
    if not wanted:
        return seen
    try:
        # A little further than planned, for runs that have arrived since.
        for synced in islice(listing.walk(depth + 5), ceil(depth / listing.FULL_PAGE) + 1):
            seen |= {run.id for run in synced.page.runs}
            if len(wanted - seen) <= 1:
                break
    except (errors.SeltzError, gateway.Paused):
        pass  # One odd run can spoil a page. Asking run by run gets around it.
    return seen


def refresh_run(run: Run, request: Callable[[Client, str], Envelope]) -> bool:
    """Get or cancel one run, apply the reply, and say whether there was one."""
    gateway.wait_for_turn()
    this_run, now = Run.objects.filter(pk=run.pk), timezone.now()
    # Put off first, so that even a reply that crashes us does not hold up the other runs.
    wait = backoff(run.failures + 1, MAX_WAIT) + timedelta(seconds=1)
    this_run.update(due_at=now + wait, failures=run.failures + 1)
    try:
        envelope = gateway.call(lambda client: request(client, str(run.seltz_id)))
    except errors.SeltzError as error:
        _record_failure(run, error)
        return False
    lifecycle.apply(run.id, envelope)
    this_run.update(due_at=now, failures=0)
    return True


def _record_failure(asked: Run, error: errors.SeltzError) -> None:
    """The status stays: a 404 may only mean that the key is another organisation's."""
    with lifecycle.locked_run(asked.id) as run:
        if isinstance(error, errors.RETRYABLE):
            # No fault of this run, which must not still be put off when Seltz is back.
            run.due_at, run.failures = timezone.now(), asked.failures
            run.save(update_fields=["due_at", "failures"])
            return
        is_gone = isinstance(error, errors.NotFound)
        if not is_gone:
            run.due_at = min(run.due_at, timezone.now() + timedelta(seconds=gateway.MAX_PAUSE))
        if run.is_active:
            lifecycle.set_error(run, error)
            if is_gone and run.cancel_asked_at and run.failures >= GIVE_UP_AFTER:
                lifecycle.end_locally(run, Status.CANCELLED)
            else:
                lifecycle.save(run)
