"""Start the checks that were ordered with their runs, for no more than each reserved."""

from decimal import Decimal

from django.db.models import Exists, OuterRef, QuerySet

from runs.core import lifecycle, permissions
from runs.evidence import checks
from runs.models import Answer, Batch, Run, Status


def due() -> QuerySet[Run]:
    """A row shows its answer first, so that its batch can end without waiting for the check."""
    is_unbuilt = Exists(Answer.objects.filter(run=OuterRef("id"), row__is_outdated=True))
    ordered = Run.objects.filter(~is_unbuilt, check_reserved__gt=0, status=Status.COMPLETED)
    return ordered.exclude(batch__in=Batch.objects.filter(has_lagging_runs=True))


def start_next() -> bool:
    if not (found := next(iter(due().select_related("body")[:1]), None)):
        return False
    cited = checks.pages_of(found)  # It can take a while, so not under the lock.
    urls = checks.untried(found.scope, cited)
    with lifecycle.locked_run(found.id) as run:
        if not run.check_reserved or (run.batch and run.batch.has_lagging_runs):
            return True  # Another worker came first, or its budget has changed meanwhile.
        may_spend = run.owner and permissions.can_work_in(run.owner, run.project)
        left = Decimal(0)
        if cited and run.owner and may_spend and _is_wanted(run):
            urls = checks.affordable(urls, run.check_reserved)
            now = checks.untried(run.scope, urls[: checks.PAGES_OF_A_STEP])
            wanted = checks.Estimate(run.scope, run.id, now)
            checks.start_reserved(run.owner, [wanted])
            if len(now) < len(urls):
                left = run.check_reserved - wanted.cost
        lifecycle.update(Run.objects.filter(pk=run.pk), check_reserved=left)
    return True


def _is_wanted(run: Run) -> bool:
    """Nothing more is bought for a removed row."""
    return not run.batch_id or run.answers.filter(row__removed_at=None).exists()
