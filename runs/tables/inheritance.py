"""A refreshed value takes over the reviews of the one before it.

They stand while Seltz says the same. If it says something new, a correction still stands, and
the value asks for review.
"""

from collections.abc import Iterator

from runs.evidence import current, reviews
from runs.evidence.assessment import Assessment
from runs.evidence.matching.equality import content
from runs.models import Review
from runs.results.fields import Value
from runs.search import documents
from runs.tables import history
from runs.tables.history import Entry


def inherit(entries: list[Entry]) -> bool:
    """For the last of a cell's entries, under the write lock. Says whether there were any."""
    new, old = entries[-1], history.shown(entries[:-1])
    if not (old and new.is_found):
        return False
    copies = [
        review
        for before, after in _pairs(old, new)
        if old.assessment(before).reviews and not new.run.reviews.filter(key=after.key).exists()
        for review in _copies(old.assessment(before), before, after, new)
    ]
    if Review.objects.bulk_create(copies):
        reviews.recount(new.run.id)
        documents.outdate_run(new.run)
    return bool(copies)


def _pairs(old: Entry, new: Entry) -> Iterator[tuple[Value, Value]]:
    """Items of a list go by what they say, then by their correction, and the rest in order."""
    spare, unmatched = list(new.originals), []
    for before in old.originals:
        meanings = content(before), content(current.value(before, old.assessment(before)))
        after = next(
            (v for meaning in meanings for v in spare if meaning and content(v) == meaning), None
        )
        if after:
            spare.remove(after)
            yield before, after
        elif old.assessment(before).reviews:
            unmatched.append(before)
    yield from zip(unmatched, spare, strict=False)


def _copies(assessment: Assessment, before: Value, after: Value, new: Entry) -> Iterator[Review]:
    last, decision = assessment.last_verdict, assessment.decision
    is_new = content(before) != content(after)
    is_corrected = bool(decision and decision.correction)
    agrees = is_corrected and content(current.value(before, assessment)) == content(after)
    place = {"run": new.run, "key": after.key}
    for entry in assessment.reviews:
        said = {
            name: getattr(entry, name)
            for name in ("verdict", "note", "by_id", "at", *reviews.CORRECTION)
        }
        is_disputed = entry.is_disputed or (is_new and is_corrected and entry is last)
        yield Review(**place, **said, is_disputed=is_disputed)
    if decision and agrees:  # Seltz has come round to the correction, and now has a source for it.
        yield Review(**place, verdict="confirmed", by_id=decision.by_id, at=decision.at)
    elif decision and is_new and not is_corrected:
        yield Review(
            **place, verdict="reopened", by_id=decision.by_id, at=decision.at, is_disputed=True
        )
