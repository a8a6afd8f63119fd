"""What every export of a result starts from."""

import re
import unicodedata
from dataclasses import dataclass
from datetime import datetime

from markdown_it.tree import SyntaxTreeNode

from runs.evidence.assessment import Assessment, Assessments
from runs.results import report
from runs.results.fields import Fields, Value
from runs.seltz.envelope import Output

MAX_NAME_LENGTH = 120  # Bytes: most file systems allow 255.


@dataclass(frozen=True, slots=True)
class Cover:
    question: str
    researched_at: datetime
    link: str
    caveats: list[str]
    """That the result is partial, or from the sandbox."""

    @property
    def byline(self) -> str:
        return f"Researched on {self.researched_at.day} {self.researched_at:%B %Y}."


def file_name(title: str, day: datetime, extension: str) -> str:
    # Letters with their marks, in any script, and digits. All else parts words.
    letters = unicodedata.normalize("NFKC", title[:300]).lower()
    words = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in letters).split()
    stem = "-".join(words)[:60].encode()[:MAX_NAME_LENGTH].decode(errors="ignore").strip("-")
    return f"{stem or 'result'}-{day:%Y-%m-%d}.{extension}"


def report_tree(output: Output) -> SyntaxTreeNode:
    return SyntaxTreeNode(report.parse(output.text, output.source_ids))


def checked(data: Fields, assessments: Assessments) -> list[list[str]]:
    """A table of the evidence and reviews, with its header. Empty if there are none."""
    rows = []
    for value in data.values:
        if assessment := assessments.get(value.key):
            said = assessment.columns
            verdict = ". ".join(filter(None, [said["evidence"], said["review"]]))
            rows.append([value.path, value.text, verdict, said["passage"]])
    return rows and [["Field", "Seltz’s value", "Verdict", "Passage"], *rows]


def remark(value: Value, assessments: Assessments) -> str:
    """What must stand right beside a value that a person found wrong."""
    review = assessments.get(value.key, Assessment()).decision
    if review is None or not (review.verdict == "wrong" or review.correction):
        return ""
    return f" (corrected to {review.correction})" if review.correction else " (marked wrong)"


def printable(text: str) -> str:
    """Without the control characters that Office's XML cannot hold."""
    return re.sub("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", " ", text)
