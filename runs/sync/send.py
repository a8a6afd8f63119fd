"""Send queued runs to Seltz. A create is repeated only when it surely did not start."""

import logging
from collections.abc import Callable
from datetime import timedelta

from django.conf import settings
from django.db.models import F
from django.utils import timezone

from runs.core import health, lifecycle
from runs.core.backoff import backoff
from runs.core.lock import write_lock
from runs.models import Attempt, Batch, Run, SeltzHealth, Status
from runs.seltz import errors
from runs.seltz.envelope import Envelope
from runs.sync import gateway, holds, listing, queue
from runs.sync.calls import Calls, Reply, always, overlap

log = logging.getLogger(__name__)

# How old our view of the listing may be when we send. An older run of the same question that we
# had not seen could otherwise be taken for ours.
MAX_LISTING_AGE = timedelta(seconds=2)
# Beyond the call's own timeout, for connecting and for recording the outcome.
CALL_MARGIN = 1.5
# Only a create can tell that credit is back, and a refused one is free. A batch tries one row.
CREDIT_RETRY = timedelta(seconds=45)
# Each create that fails may leave a run in doubt, so few are risked until one succeeds.
CREATES_WHILE_FAILING = 2


def is_due() -> bool:
    return queue.next_run() is not None


def send_all(goes_on: Callable[[], bool] = always) -> None:
    overlap(_start_next, goes_on)


def _start_next(calls: Calls) -> bool:
    if not is_due():
        return False
    seltz, creates = SeltzHealth.load(), [key for key in calls.keys if key != listing.LOOK]
    # One unreadable run at the top of the listing must not stop all sending.
    if not gateway.is_listing_down():
        age = timezone.now() - seltz.synced_at
        # While creates flow, the next look begins early, so that they need not stop for it.
        if age > MAX_LISTING_AGE / (2 if creates else 1) and listing.LOOK not in calls.keys:
            listing.start_look(calls)
            return True
        if age > MAX_LISTING_AGE:
            return False
    is_failing = seltz.out_of_credit_at or seltz.create_failures >= health.CREATE_BANNER_AFTER
    if is_failing and len(creates) >= CREATES_WHILE_FAILING:
        return False
    gateway.wait_for_turn()
    if attempt := _claim():
        _start_create(calls, attempt)
    elif run := queue.next_run():
        holds.hold_if_needed(run)
    return True


def _claim() -> Attempt | None:
    with write_lock():
        run = queue.next_run()
        if run is None or holds.reason(run):
            return None
        return Attempt.objects.create(
            run=run,
            fingerprint=run.fingerprint,
            ends_at=timezone.now() + settings.SELTZ_TIMEOUT * CALL_MARGIN,
            synced_since=SeltzHealth.load().synced_since,
            key_digest=health.key_digest(),
        )


def _start_create(calls: Calls, attempt: Attempt) -> None:
    run = attempt.run
    asked = run.body.query, run.body.output_schema, run.effort

    def record(reply: Reply[Envelope]) -> None:
        try:
            envelope = reply()
        except errors.SeltzError as error:
            log.warning(
                "Run %s: create: %r (request id %r)", run.id, error.message, error.request_id
            )
            _record_failure(attempt, error)
        else:
            _record_start(run, envelope)

    calls.start(run.pk, lambda client: client.create(*asked), record)


def _record_start(run: Run, envelope: Envelope) -> None:
    with write_lock():
        # If the reply was very late, the listing has already placed this run.
        if not Run.objects.filter(seltz_id=envelope.id).exists():
            lifecycle.apply(run.id, envelope)
        SeltzHealth.change(out_of_credit_at=None, create_failures=0)
        Batch.objects.filter(pk=run.batch_id or 0).update(paused_until=None)


def _record_failure(attempt: Attempt, error: errors.SeltzError) -> None:
    with lifecycle.locked_run(attempt.run_id) as run:
        unsettled, now = Attempt.objects.filter(pk=attempt.pk), timezone.now()
        if not unsettled.exists():
            return
        lifecycle.set_error(run, error)
        if isinstance(error, errors.Uncertain | errors.RateLimited):
            SeltzHealth.change(create_failures=F("create_failures") + 1, create_failed_at=now)
        if isinstance(error, errors.Uncertain):
            unsettled.update(ends_at=now)
            lifecycle.save(run)
            return
        unsettled.delete()
        if isinstance(error, errors.InsufficientCredits):
            SeltzHealth.change(out_of_credit_at=now)
        if run.cancel_asked_at:
            lifecycle.end_locally(run, Status.CANCELLED)
        elif isinstance(error, errors.InsufficientCredits):
            if not Batch.objects.filter(pk=run.batch_id or 0).update(
                paused_until=now + CREDIT_RETRY
            ):
                run.due_at = now + CREDIT_RETRY
            lifecycle.save(run)
        elif isinstance(error, errors.RETRYABLE):
            run.failures += 1
            run.due_at = now + backoff(run.failures, gateway.MAX_PAUSE)
            lifecycle.save(run)
        else:
            lifecycle.end_locally(run, Status.REJECTED)
