"""What every export says of itself: its heading, date, caveats and file name."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import datetime

MAX_NAME_LENGTH = 120  # Bytes: most file systems allow 255.
_UNPRINTABLE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(frozen=True, slots=True)
class Cover:
    heading: str
    researched_at: datetime
    caveats: list[str]
    """That the result is partial, is from the sandbox, or comes with its review trail."""
    has_trail: bool = False
    link: str = ""
    """Into the dashboard, so only with the trail."""
    first_researched_at: datetime | None = None
    """A table's values can be of many days."""

    @property
    def byline(self) -> str:
        times = (self.first_researched_at or self.researched_at, self.researched_at)
        first, last = (f"{time.day} {time:%B %Y}" for time in times)
        return f"Researched on {last}." if first == last else f"Researched from {first} to {last}."

    def file_name(self, extension: str) -> str:
        # Letters with their marks, in any script, and digits. All else parts words.
        letters = unicodedata.normalize("NFKC", self.heading[:300]).lower()
        words = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in letters).split()
        stem = "-".join(words)[:60].encode()[:MAX_NAME_LENGTH].decode(errors="ignore").strip("-")
        label = "-with-review-trail" if self.has_trail else ""
        return f"{stem or 'result'}-{self.researched_at:%Y-%m-%d}{label}.{extension}"


def printable(text: str) -> str:
    """Without the control characters that Office's XML cannot hold."""
    return _UNPRINTABLE.sub(" ", text)
