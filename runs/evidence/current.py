"""A value has one current form: the team's correction, else Seltz's value, and nothing if it is
marked wrong with no correction. A claim's words are never rewritten, but one that
is marked wrong says so. Pages, exports and public links all get both from here."""

from collections.abc import Iterable
from dataclasses import replace

from runs.evidence import corrections
from runs.evidence.assessment import Assessment, Assessments
from runs.results import fields
from runs.results.claims import Claim
from runs.results.fields import Fields, Value
from runs.results.result import Result
from runs.seltz.envelope import Source


def data(original: Fields, assessments: Assessments, with_corrections: bool = True) -> Fields:
    """Without corrections, every value that the team has set aside is withheld."""
    if not (original.root and any(assessment.is_wrong for assessment in assessments.values())):
        return original
    root = fields.map_values(
        original.root, lambda v: value(v, assessments.get(v.key, Assessment()), with_corrections)
    )
    return replace(original, root=root, values=list(fields.values(root)))


def result(original: Result, assessments: Assessments, with_corrections: bool = True) -> Result:
    changed = original.fields and data(original.fields, assessments, with_corrections)
    return original.with_fields(changed) if changed and changed is not original.fields else original


def value(value: Value, assessment: Assessment, with_corrections: bool = True) -> Value:
    if not assessment.is_wrong:
        return value
    review = assessment.decision
    if not (review and review.correction and with_corrections):
        return replace(value, data=None, sources=(), original=value)
    try:
        kind = review.correction_type or corrections.type_of(value)
        corrected = corrections.parse(review.correction, kind)
    except ValueError:  # Version 0.1 took any text.
        corrected = review.correction
    sources = (Source(None, review.source_url),) if review.source_url else ()
    return replace(value, data=corrected, sources=sources, original=value)


def wrong_claims(
    listed: Iterable[Claim], assessments: Assessments, with_corrections: bool = True
) -> dict[str, Value]:
    """By key, each with its correction as its text if it has one."""
    return {
        claim.key: value(claim, assessment, with_corrections)
        for claim in listed
        if (assessment := assessments.get(claim.key)) and assessment.is_wrong
    }


def remark(wrong: Value) -> str:
    """What follows a wrong claim, which is struck out."""
    return f"Corrected by the team: {wrong.text}" if wrong.text else "Marked wrong by the team."


def notice(current: Fields | None) -> str:
    """To stand above the report, whose prose does not follow the data."""
    counts = current.counts if current else {}
    done = [
        f"{verb} {count} {'value' if count == 1 else 'values'}"
        for verb, count in (
            ("corrected", counts.get("corrected")),
            ("withheld", counts.get("withheld")),
        )
        if count
    ]
    if not done:
        return ""
    return (
        f"The team has {' and '.join(done)} in the data. The report is as the AI agent wrote it, "
        "so where the two differ, go by the data."
    )
