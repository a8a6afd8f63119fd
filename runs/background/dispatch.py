"""Send queued runs to Seltz. A create is repeated only when it surely did not start."""

import logging
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from runs.background import gateway, listing, queue
from runs.models import Attempt, Batch, Connection, Run, Status
from runs.seltz import errors
from runs.seltz.envelope import Envelope
from runs.services import lifecycle

log = logging.getLogger(__name__)

# How old our view of the listing may be when we send. An older twin of the question that we
# had not seen could otherwise be taken for ours.
FRESH = timedelta(seconds=2)
# Beyond the call's own timeout, for connecting and for recording the outcome.
CALL_MARGIN = 1.5
# A refused create is free, so a batch that is out of credit tries one row now and then.
CREDIT_RETRY = timedelta(minutes=5)


def is_due() -> bool:
    return queue.next_run() is not None


def send_next() -> bool:
    if not is_due():
        return False
    # One unreadable run at the top of the listing must not stop all sending.
    if Connection.load().horizon_seen_at < timezone.now() - FRESH and not gateway.is_listing_down():
        listing.take_page(listing.TOP)
    gateway.wait_for_turn()
    if attempt := _claim():
        _send(attempt)
    return attempt is not None


def _claim() -> Attempt | None:
    with lifecycle.exclusive():
        run = queue.next_run()
        if run is None:
            return None
        return Attempt.objects.create(
            run=run,
            fingerprint=run.fingerprint,
            ends_at=timezone.now() + settings.SELTZ_TIMEOUT * CALL_MARGIN,
            horizon=Connection.load().horizon,
            key_digest=gateway.key_digest(),
        )


def _send(attempt: Attempt) -> None:
    run, body = attempt.run, attempt.run.body
    try:
        envelope = gateway.call(
            lambda seltz: seltz.create(body.query, body.output_schema, run.effort)
        )
    except errors.SeltzError as error:
        log.warning("Run %s: create: %r (request id %r)", run.id, error.message, error.request_id)
        _record_failure(attempt, error)
    else:
        _record_start(run, envelope)


def _record_start(run: Run, envelope: Envelope) -> None:
    with lifecycle.exclusive():
        # If the reply was very late, the listing has already placed this run.
        if not Run.objects.filter(seltz_id=envelope.id).exists():
            lifecycle.apply(run.id, envelope)
        Connection.change(out_of_credit_at=None)
        Batch.objects.filter(pk=run.batch_id or 0).update(paused_until=None)


def _record_failure(attempt: Attempt, error: errors.SeltzError) -> None:
    with lifecycle.editing(attempt.run_id) as run:
        standing, now = Attempt.objects.filter(pk=attempt.pk), timezone.now()
        if not standing.exists():
            return
        lifecycle.set_error(run, error)
        if isinstance(error, errors.Uncertain):
            standing.update(ends_at=now)
            lifecycle.save(run)
            return
        standing.delete()
        if isinstance(error, errors.InsufficientCredits):
            Connection.change(out_of_credit_at=now)
        if run.cancel_asked_at:
            lifecycle.end_here(run, Status.CANCELLED)
        elif run.batch_id and isinstance(error, errors.InsufficientCredits):
            Batch.objects.filter(pk=run.batch_id).update(paused_until=now + CREDIT_RETRY)
            lifecycle.save(run)
        elif isinstance(error, errors.PASSING):
            run.failures += 1
            run.due_at = now + gateway.backoff(run.failures, gateway.MAX_PAUSE)
            lifecycle.save(run)
        else:
            lifecycle.end_here(run, Status.REJECTED)
