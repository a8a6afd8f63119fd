"""People's verdicts on values, kept beside Seltz's value and never over it."""

from django.core.exceptions import PermissionDenied
from django.utils import timezone

from runs.evidence.findings import Finding, Judgement, Mark
from runs.models import Check, Review, Run, User
from runs.services import lifecycle

VERDICTS = ("confirmed", "wrong", "reopened")


def record(run_id: int, key: str, user: User, verdict: str, correction: str, note: str) -> None:
    if not user.can_submit:
        raise PermissionDenied("A viewer can read reviews, but not make them.")
    with lifecycle.editing(run_id) as run:
        said = {"verdict": verdict, "correction": correction, "note": note, "by_id": user.pk}
        if run.reviews.filter(key=key).values(*said).last() != said:  # Not a double click.
            Review.objects.create(run=run, key=key, **said)
            recount(run_id)


def recount(run_id: int) -> None:
    """After new findings or a review, inside `lifecycle.exclusive`."""
    count = sum(mark.needs_a_person for mark in marks_of(Run.objects.get(pk=run_id)).values())
    Check.objects.filter(run=run_id).update(open_values=count)
    lifecycle.mark_changed()


def marks_of(run: Run) -> dict[str, Mark]:
    """For many runs, first `select_related("source_check")` and `prefetch_related("reviews")`."""
    check = getattr(run, "source_check", None)
    marks = {
        key: Mark(Finding(**found)) for key, found in (check.findings if check else {}).items()
    }
    for review in run.reviews.all():
        when = timezone.localtime(review.at)
        judgement = Judgement(review.verdict, review.correction, review.note, str(review.by), when)
        finding = marks.get(review.key, Mark()).finding
        marks[review.key] = Mark(finding, None if review.verdict == "reopened" else judgement)
    return marks
