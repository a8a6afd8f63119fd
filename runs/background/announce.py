"""Tell owners that their run or batch has ended. Imported runs have none, and stay quiet."""

from django.db.models import Exists, OuterRef, QuerySet

from runs.changes.values import Change
from runs.models import ACTIVE, Batch, Run, Status
from runs.services import batches, compare, lifecycle, notices, schedules

MOST_NAMED = 8
DETAILS = {"completed": "The report is ready.", "partial": "It was cut off, so it may have gaps."}


def _runs() -> QuerySet[Run]:
    return Run.objects.filter(to_announce=True).exclude(status__in=ACTIVE)


def _batches() -> QuerySet[Batch]:
    under_way = Run.objects.filter(status__in=ACTIVE, batch=OuterRef("id"))
    return Batch.objects.filter(~Exists(under_way), to_announce=True)


def is_due() -> bool:
    return _runs().exists() or _batches().exists()


def announce_next() -> bool:
    if run := next(iter(_runs()[:1]), None):
        message = _message(run)  # Comparing can take a while, so not under the lock.
        with lifecycle.exclusive():
            if _runs().filter(pk=run.pk).update(to_announce=False):
                if message and run.owner:
                    notices.post(run.owner, *message)
                if run.schedule:
                    run.schedule.refresh_from_db()
                    schedules.count_outcome(run.schedule, run)
        return True
    with lifecycle.exclusive():
        if batch := _batches().first():
            Batch.objects.filter(pk=batch.pk).update(to_announce=False)
            _announce_batch(batch)
    return batch is not None


def _message(run: Run) -> tuple[str, str, str] | None:
    """Title, detail and path."""
    if run.status == Status.CANCELLED and run.seltz_id is None:
        return None
    path = run.get_absolute_url()
    if run.schedule and run.status == Status.COMPLETED and (before := compare.predecessor(run)):
        news, before = compare.news(run, before)
        if news:
            lines = [_describe(change) for change in news[:MOST_NAMED]]
            lines += [f"And {len(news) - MOST_NAMED} more."] if len(news) > MOST_NAMED else []
            return f"Changed: {run}", "\n".join(lines), f"{path}compare/{before.id}/"
        if run.schedule.only_changes and run.body.output.structured:
            return None
    return f"{run.outcome.capitalize()}: {run}", DETAILS.get(run.outcome, "It has no result."), path


def _describe(change: Change) -> str:
    old, new = (" ".join(v.text.split())[:100] if v else "" for v in (change.old, change.new))
    told = f"{old} → {new}" if change.kind == "changed" else f"{new or old} ({change.kind})"
    return f"{' '.join(change.label.split())[:150]}: {told}"


def _announce_batch(batch: Batch) -> None:
    counts = batches.progress(batch)
    detail = (
        f"{counts['completed']} completed, {counts['failed']} failed, {counts['waiting']} not run."
    )
    # A trial is watched as it runs, and the batch's one message is kept for the whole.
    is_trial = (
        batch.runs.count() <= batches.TRIAL and batch.rows.filter(run=None, problem="").exists()
    )
    title = f"{'Trial ended' if is_trial else 'Batch ended'}: {batch}"
    notices.post(batch.owner, title, detail, batch.get_absolute_url(), send=not is_trial)
