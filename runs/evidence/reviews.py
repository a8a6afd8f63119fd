"""People's verdicts on values, kept beside Seltz's value and never over it."""

from django.utils import timezone

from runs.core import lifecycle, permissions
from runs.core.lock import mark_changed
from runs.evidence.assessment import Assessment, Finding, ReviewState
from runs.models import Check, Review, Run, User

VERDICTS = ("confirmed", "wrong", "reopened")


def record(run_id: int, key: str, user: User, verdict: str, correction: str, note: str) -> None:
    permissions.require_submitter(user)
    with lifecycle.locked_run(run_id) as run:
        said = {"verdict": verdict, "correction": correction, "note": note, "by_id": user.pk}
        if run.reviews.filter(key=key).values(*said).last() != said:  # Not a double click.
            Review.objects.create(run=run, key=key, **said)
            recount(run_id)


def recount(run_id: int) -> None:
    """After new findings or a review, inside `write_lock`."""
    count = sum(
        assessment.needs_review
        for assessment in assessments_of(Run.objects.get(pk=run_id)).values()
    )
    Check.objects.filter(run=run_id).update(open_values=count)
    mark_changed()


def assessments_of(run: Run) -> dict[str, Assessment]:
    """For many runs, first `select_related("source_check")` and `prefetch_related("reviews")`."""
    check = getattr(run, "source_check", None)
    assessments = {
        key: Assessment(Finding(**found))
        for key, found in (check.findings if check else {}).items()
    }
    for review in run.reviews.all():
        when = timezone.localtime(review.at)
        state = ReviewState(review.verdict, review.correction, review.note, str(review.by), when)
        finding = assessments.get(review.key, Assessment()).finding
        assessments[review.key] = Assessment(
            finding, None if review.verdict == "reopened" else state
        )
    return assessments
