"""What checking found for each value of a result, and what a person then said of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

# Worded with care: a page can say something that is not so.
VERDICTS = {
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
class Judgement:
    verdict: str
    correction: str
    note: str
    by: str
    at: datetime

    def __str__(self) -> str:
        said = f"Marked {self.verdict} by {self.by} on {self.at:%Y-%m-%d}"
        return f"{said}: {self.note}" if self.note else said


@dataclass(frozen=True, slots=True)
class Mark:
    finding: Finding | None = None
    judgement: Judgement | None = None

    @property
    def needs_a_person(self) -> bool:
        return bool(self.finding and self.finding.verdict != "found" and not self.judgement)

    @property
    def is_wrong(self) -> bool:
        return self.judgement is not None and self.judgement.verdict == "wrong"

    @property
    def columns(self) -> dict[str, str]:
        """As exports give it."""
        found, judged = self.finding, self.judgement
        return {
            "evidence": VERDICTS[found.verdict] if found else "",
            "passage": found.before + found.match + found.after if found else "",
            "review": str(judged or ""),
            "correction": judged.correction if judged else "",
        }


Marks = Mapping[str, Mark]
"""By `Value.key`."""
