"""Get or cancel one run at Seltz, and apply the reply."""

from collections.abc import Callable
from datetime import timedelta

from django.utils import timezone

from runs.core import lifecycle
from runs.core.backoff import backoff
from runs.models import Run, Status
from runs.seltz import errors
from runs.seltz.client import Client
from runs.seltz.envelope import Envelope
from runs.sync import gateway
from runs.sync.calls import Calls, Reply

MAX_WAIT = 300
# So many 404s end a run that its owner wants cancelled. Others are asked for without end.
GIVE_UP_AFTER = 8


def start(
    calls: Calls, run: Run, request: Callable[[Client, str], Envelope], **once_answered: object
) -> None:
    gateway.wait_for_turn()
    this_run, now = Run.objects.filter(pk=run.pk), timezone.now()
    # Put off first, so that even a reply that crashes us does not hold up the other runs.
    wait = backoff(run.failures + 1, MAX_WAIT) + timedelta(seconds=1)
    this_run.update(due_at=now + wait, failures=run.failures + 1)

    def record(reply: Reply[Envelope]) -> None:
        try:
            envelope = reply()
        except errors.SeltzError as error:
            _record_failure(run, error)
        else:
            lifecycle.apply(run.id, envelope)
            this_run.update(due_at=now, failures=0, **once_answered)

    calls.start(run.pk, lambda client: request(client, str(run.seltz_id)), record)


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
