"""People's verdicts on values, kept beside Seltz's value and never over it."""

from collections import defaultdict

from django.utils import timezone

from runs.core import lifecycle, permissions
from runs.core.lock import mark_changed
from runs.evidence.assessment import Assessment, Finding, ReviewEntry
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
    """For many runs, first `select_related("source_check")` and `prefetch_related("reviews__by")`."""
    check = getattr(run, "source_check", None)
    findings = {key: Finding(**found) for key, found in (check.findings if check else {}).items()}
    entries = defaultdict(list)
    for review in run.reviews.all():
        entries[review.key].append(_entry(review))
    return {
        key: Assessment(findings.get(key), tuple(entries.get(key, ())))
        for key in (*findings, *entries)
    }


def _entry(review: Review) -> ReviewEntry:
    return ReviewEntry(
        *(review.pk, review.verdict, review.correction, review.correction_type, review.source_url),
        *(review.note, str(review.by), review.by_id, timezone.localtime(review.at)),
    )
