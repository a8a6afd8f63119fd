"""What checking found for each value and claim of a result, and what a person then said of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

# Worded with care: a page can say something that is not so.
LABELS = {
    "found": "Appears on the cited page",
    "not-found": "Does not appear on the cited page",
    "unavailable": "A cited page could not be read",
    "unchecked": "Matching cannot judge this value",
}
PROSE_LABELS = {
    "found": "A passage on the cited page resembles it",
    "not-found": "No passage on the cited page resembles it",
}


@dataclass(frozen=True, slots=True)
class Excerpt:
    """A sentence or two of a stored page that resembles a claim or a long value."""

    page_id: int
    url: str
    parts: Sequence[str]
    """Its text, cut so that every second part is words that the claim also has."""

    @property
    def text(self) -> str:
        return "".join(self.parts)


@dataclass(frozen=True, slots=True)
class Finding:
    verdict: str
    page_id: int | None = None
    url: str = ""
    before: str = ""
    match: str = ""
    after: str = ""
    doubt: str = ""
    """Why a passage that holds the value is left to a person."""
    excerpts: Sequence[Excerpt] = ()
    """Of a claim or a long value, best first."""
    missing: Sequence[str] = ()
    """Its figures and dates that are on none of its pages, as it writes them."""

    is_of_prose: bool = False
    """Whether passages were compared with it, where a short value is looked for as it stands."""

    @property
    def label(self) -> str:
        if self.missing and self.verdict == "not-found":
            *others, last = self.missing
            if len(others) > 3:
                others, last = others[:3], f"{len(others) - 2} more"
            named = f"{', '.join(others)} and {last} are" if others else f"{last} is"
            return f"{named} not on the cited page"
        return (self.is_of_prose and PROSE_LABELS.get(self.verdict)) or LABELS[self.verdict]

    @property
    def passage(self) -> str:
        return self.excerpts[0].text if self.excerpts else self.before + self.match + self.after

    @classmethod
    def read(cls, stored: dict[str, Any]) -> "Finding":
        if stored.get("excerpts"):
            stored = stored | {"excerpts": [Excerpt(**excerpt) for excerpt in stored["excerpts"]]}
        return cls(**stored)


@dataclass(frozen=True, slots=True)
class ReviewEntry:
    """One stored review. A confirmation repeats the correction that it confirms."""

    id: int
    verdict: str
    correction: str
    correction_type: str
    source_url: str
    note: str
    by: str
    by_id: int
    at: datetime
    is_disputed: bool = False

    @property
    def action(self) -> str:
        if self.verdict == "reopened" and self.is_disputed:
            return "Seltz has said something new since the review"
        if self.verdict == "wrong":
            return "Corrected" if self.correction else "Marked wrong"
        return {"confirmed": "Confirmed", "reopened": "Reset to what Seltz said"}.get(
            self.verdict, "Note"
        )

    def __str__(self) -> str:
        said = f"{self.action} by {self.by} on {self.at:%Y-%m-%d}"
        return f"{said}: {self.note}" if self.note else said


@dataclass(frozen=True, slots=True)
class Assessment:
    finding: Finding | None = None
    """About Seltz's value, also once that is corrected."""
    reviews: tuple[ReviewEntry, ...] = ()
    """Oldest first."""

    @property
    def last_verdict(self) -> ReviewEntry | None:
        return next((entry for entry in reversed(self.reviews) if entry.verdict != "note"), None)

    @property
    def is_disputed(self) -> bool:
        """A refresh has brought another value than the one that was reviewed."""
        return bool(self.last_verdict and self.last_verdict.is_disputed)

    @property
    def decision(self) -> ReviewEntry | None:
        """The review that counts: the latest, leaving aside plain notes."""
        last = self.last_verdict
        return None if last is None or last.verdict == "reopened" else last

    @property
    def version(self) -> int:
        """Moves with every review that could change the value, so not with a note."""
        return max((entry.id for entry in self.reviews if entry.verdict != "note"), default=0)

    @property
    def is_wrong(self) -> bool:
        """Whether the team has set Seltz's value aside, with or without a correction."""
        decision = self.decision
        return bool(decision and (decision.verdict == "wrong" or decision.correction))

    @property
    def needs_review(self) -> bool:
        is_doubtful = self.finding and self.finding.verdict != "found" and not self.decision
        return bool(is_doubtful or self.is_disputed)

    @property
    def lacks_a_figure(self) -> bool:
        """Whether its pages were all read, and one of its figures or dates is on none of them."""
        return bool(self.finding and self.finding.missing and self.finding.verdict == "not-found")

    @property
    def columns(self) -> dict[str, str]:
        """As the review trail of an export gives it."""
        found, decision = self.finding, self.decision
        return {
            "evidence": found.label if found else "",
            "passage": found.passage if found else "",
            "review": " | ".join(map(str, self.reviews)),
            "correction": decision.correction if decision else "",
        }


Assessments = Mapping[str, Assessment]
"""By `Value.key`."""
