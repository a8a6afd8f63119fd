"""Tell owners that their batch has ended."""

from django.db.models import Exists, OuterRef, QuerySet

from runs.core.lock import mark_changed, write_lock
from runs.models import ACTIVE, Batch, Run
from runs.notifications import inbox
from runs.notifications.inbox import Message
from runs.tables import batches


def due() -> QuerySet[Batch]:
    under_way = Run.objects.filter(status__in=ACTIVE, batch=OuterRef("id"))
    return Batch.objects.filter(~Exists(under_way), to_announce=True)


def announce_next() -> bool:
    with write_lock():
        if batch := due().first():
            Batch.objects.filter(pk=batch.pk).update(to_announce=False)
            _announce(batch)
            mark_changed()  # A page that shows the batch then marks the notification read.
    return batch is not None


def _announce(batch: Batch) -> None:
    counts = batches.progress(batch)
    detail = (
        f"{counts['completed']} completed, {counts['failed']} failed, {counts['waiting']} not run."
    )
    # A trial is watched as it runs, and the batch's one message is kept for the whole.
    is_trial = (
        batch.runs.count() <= batches.TRIAL and batch.rows.filter(run=None, problem="").exists()
    )
    title = f"{'Trial ended' if is_trial else 'Batch ended'}: {batch}"
    inbox.post(batch.owner, Message(title, detail, batch.get_absolute_url()), send=not is_trial)
