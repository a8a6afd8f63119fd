"""People's verdicts on values and claims, kept beside what Seltz said and never over it."""

from collections import defaultdict
from dataclasses import replace
from typing import Any

from django.db.models.fields.json import KeyTransform
from django.utils import timezone

from runs.core import lifecycle, permissions
from runs.core.lock import write_lock
from runs.core.refusal import Refused
from runs.evidence.assessment import Assessment, Excerpt, Finding, ReviewEntry
from runs.models import Answer, Check, ClaimExcerpts, Review, Run, User
from runs.notifications import inbox
from runs.results.claims import Claim
from runs.results.fields import Value
from runs.search import documents

VERDICTS = ("confirmed", "wrong", "reopened", "note")
CORRECTION = ("correction", "correction_type", "source_url")


def record(run: Run, value: Value, user: User, verdict: str, note: str, **correction: str) -> None:
    """A correction goes only when it is replaced, or when Seltz's value is asked for back."""
    permissions.require_submitter(user)
    with write_lock():
        before = assessment_of(run, value)
        decision = before.decision
        if verdict == "wrong" and before.is_wrong and not correction:
            if decision and decision.correction and not note:
                raise Refused(
                    "It has a correction. Replace that, or first go back to what Seltz said."
                )
            verdict = "note"
        if decision and correction.get("correction") == decision.correction:
            correction["source_url"] = correction["source_url"] or decision.source_url
        if verdict == "confirmed" and decision and before.is_wrong:
            if not decision.correction:
                raise Refused("It is marked wrong, so there is nothing to confirm.")
            correction = {name: getattr(decision, name) for name in CORRECTION}
        said = (
            {"verdict": verdict, "note": note, "by_id": user.pk, "is_disputed": False}
            | dict.fromkeys(CORRECTION, "")
            | correction
        )
        is_repeat = run.reviews.filter(key=value.key).values(*said).last() == said
        if (
            is_repeat
            or (verdict == "note" and not note)
            or (verdict == "reopened" and not decision)
        ):
            return
        run.reviews.create(key=value.key, **said)
        documents.outdate_run(run)
        if before.is_wrong and verdict in ("wrong", "reopened"):
            _tell_corrector(run, value, before, user, correction.get("correction", ""))
        # Where a table has refreshed this answer, the later ones take the review over.
        Answer.objects.filter(row__answers__run=run, run__gt=run.id).update(has_inherited=False)
        recount(run.id)


def _tell_corrector(run: Run, value: Value, before: Assessment, user: User, new: str) -> None:
    theirs = next(entry for entry in reversed(before.reviews) if entry.verdict == "wrong")
    if theirs.by_id != user.pk and not (new and new == theirs.correction):
        now = f"changed it to “{new}”" if new else f"went back to Seltz’s “{value.text}”"
        was = (
            f"You corrected {value.label} to “{theirs.correction}”"
            if theirs.correction
            else f"You marked {value.label} wrong"
        )
        path = f"{run.get_absolute_url()}#{value.anchor}"
        message = inbox.Message(f"Review changed: {run}", f"{was}. {user} {now}.", path, run)
        inbox.post(User.objects.get(pk=theirs.by_id), message, send=False)


def recount(run_id: int) -> None:
    """After new findings or a review, inside `write_lock`."""
    with lifecycle.locked_run(run_id) as run:
        count = sum(assessment.needs_review for assessment in assessments_of(run).values())
        Check.objects.filter(run=run_id).update(open_values=count)
        lifecycle.save(run)


def assessment_of(run: Run, value: Value) -> Assessment:
    return assessments_of(run).get(value.key, Assessment())


def assessments_of(run: Run) -> dict[str, Assessment]:
    """For many runs, first load `source_check` and `reviews__by` along with them."""
    check = getattr(run, "source_check", None)
    findings = {
        key: Finding.read(found) for key, found in (check.findings if check else {}).items()
    }
    entries = defaultdict(list)
    for review in run.reviews.all():
        entries[review.key].append(_entry(review))
    return {
        key: Assessment(findings.get(key), tuple(entries.get(key, ())))
        for key in (*findings, *entries)
    }


def with_excerpts(run: Run) -> dict[str, Assessment]:
    """The same, with the passages of its claims too."""
    assessments = assessments_of(run)
    stored = ClaimExcerpts.objects.filter(run=run).values_list("by_key", flat=True).first() or {}
    for key, listed in stored.items():
        if key in assessments:
            assessments[key] = _with(assessments[key], listed)
    return assessments


def in_full(run: Run, value: Value) -> Assessment:
    """For its panel. Of a report's many passages, only this claim's are read."""
    assessment = assessment_of(run, value)
    if not isinstance(value, Claim):
        return assessment
    own = ClaimExcerpts.objects.filter(run=run).values_list(_AtKey(value.key, "by_key"), flat=True)
    return _with(assessment, own.first() or [])


class _AtKey(KeyTransform):
    def as_sqlite(self, compiler: Any, connection: Any, **_: object) -> Any:
        """A claim's key is made of its words, and SQLite's JSON paths cannot spell them all."""
        stored, params = compiler.compile(self.lhs)
        return f"(SELECT value FROM json_each({stored}) WHERE key = %s)", [*params, self.key_name]


def _with(assessment: Assessment, stored: list[dict[str, Any]]) -> Assessment:
    if not assessment.finding:
        return assessment
    excerpts = [Excerpt(**each) for each in stored]
    return replace(assessment, finding=replace(assessment.finding, excerpts=excerpts))


def _entry(review: Review) -> ReviewEntry:
    return ReviewEntry(
        *(review.pk, review.verdict, review.correction, review.correction_type, review.source_url),
        *(review.note, str(review.by), review.by_id, timezone.localtime(review.at)),
        review.is_disputed,
    )
