"""What checking found for each value of a result, and what a person then said of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

# Worded with care: a page can say something that is not so.
EVIDENCE_LABELS = {
    "found": "Appears on the cited page",
    "not-found": "Does not appear on the cited page",
    "unavailable": "No cited page could be fetched",
    "unchecked": "Matching cannot judge this value",
}


@dataclass(frozen=True, slots=True)
class Finding:
    verdict: str
    page_id: int | None = None
    url: str = ""
    before: str = ""
    match: str = ""
    after: str = ""


@dataclass(frozen=True, slots=True)
class ReviewState:
    verdict: str
    correction: str
    note: str
    by: str
    at: datetime

    def __str__(self) -> str:
        said = f"Marked {self.verdict} by {self.by} on {self.at:%Y-%m-%d}"
        return f"{said}: {self.note}" if self.note else said


@dataclass(frozen=True, slots=True)
class Assessment:
    finding: Finding | None = None
    review: ReviewState | None = None

    @property
    def needs_review(self) -> bool:
        return bool(self.finding and self.finding.verdict != "found" and not self.review)

    @property
    def is_wrong(self) -> bool:
        return self.review is not None and self.review.verdict == "wrong"

    @property
    def columns(self) -> dict[str, str]:
        """As exports give it."""
        found, review = self.finding, self.review
        return {
            "evidence": EVIDENCE_LABELS[found.verdict] if found else "",
            "passage": found.before + found.match + found.after if found else "",
            "review": str(review or ""),
            "correction": review.correction if review else "",
        }


Assessments = Mapping[str, Assessment]
"""By `Value.key`."""
