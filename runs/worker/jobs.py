"""Every background job. Each is safe when two workers run it at once."""

from collections.abc import Callable
from dataclasses import dataclass

from runs.accounts import jobs as invitations
from runs.accounts import resets
from runs.core import release
from runs.evidence import waking
from runs.evidence.jobs import count, fetch, ledger, match, start
from runs.models import Wakeup
from runs.notifications import jobs as notifications
from runs.research import drawing, indexing
from runs.research import jobs as research
from runs.schedules import jobs as schedules
from runs.sync import cancel, importer, poll, reconcile, send
from runs.tables import catch_up, checking
from runs.tables import jobs as tables


@dataclass(frozen=True, slots=True)
class Job:
    is_due: Callable[[], bool]
    step: Callable[[], bool | None]
    """Does a little, and returns true if there may be more to do at once."""
    every: float = 0
    """The least number of seconds between the starts of two turns."""


@dataclass(frozen=True, slots=True)
class LongJob:
    """One that keeps calls under way, and so cannot stop between steps."""

    is_due: Callable[[], bool]
    run: Callable[[Callable[[], bool]], None]
    """Often asks the function that it is given whether to go on, which renews its lease."""
    every: float = 0


# These wait while Seltz is being left alone.
SELTZ_JOBS: dict[str, Job | LongJob] = {
    "import": Job(importer.is_due, importer.import_page),
    "send": LongJob(send.is_due, send.send_all),
    "cancel": LongJob(lambda: cancel.due().exists(), cancel.send_all),
    "poll": Job(lambda: poll.due().exists(), poll.poll, every=poll.ROUND_SECONDS),
    "poll-rows": LongJob(poll.are_rows_due, poll.poll_rows),
    "reconcile": Job(lambda: reconcile.in_doubt().exists(), reconcile.resolve_unknown_creates, 2.5),
    "fetch": LongJob(ledger.is_due, fetch.fetch_all),
}
JOBS = SELTZ_JOBS | {
    "match": Job(match.is_due, match.match_next),
    "wake-checks": Job(lambda: Wakeup.objects.exists(), waking.wake_next),
    "tables": Job(tables.is_due, tables.step),
    "catch-up": Job(lambda: catch_up.due().exists(), catch_up.step),
    "release": Job(lambda: release.unfinished().exists(), release.continue_next),
    "schedules": Job(lambda: schedules.due().exists(), schedules.fire_next),
    "announce-run": Job(lambda: research.due().exists(), research.announce_next),
    "announce-change": Job(lambda: schedules.unannounced().exists(), schedules.announce_next),
    "announce-batch": Job(lambda: tables.unannounced().exists(), tables.announce_next),
    "digest": Job(lambda: schedules.undigested().exists(), schedules.digest_next),
    "start-check": Job(lambda: start.due().exists(), start.start_next),
    "check-table": Job(lambda: checking.slices().exists(), checking.take_in_next),
    "count-pages": Job(count.is_due, count.count_next),
    "reset-password": Job(lambda: resets.due().exists(), resets.answer_next),
    "mail-link": Job(lambda: invitations.due().exists(), invitations.mail_next),
    "draw": Job(lambda: drawing.due().exists(), drawing.draw_next),
    "deliver": Job(lambda: notifications.due().exists(), notifications.send_next),
    "index": Job(lambda: indexing.due().exists(), indexing.step),
}
