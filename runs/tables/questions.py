"""A table's question, filled in for one row."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass

from django.db.models import QuerySet

from runs.core import submit
from runs.core.refusal import Refused
from runs.models import ACTIVE, Answer, Column, Question, Status, Table
from runs.research import placeholders


@dataclass(frozen=True, slots=True)
class Filled:
    text: str = ""
    problem: str = ""

    @property
    def digest(self) -> str:
        """Rows whose questions differ only in letter case share one run."""
        return hashlib.sha256(self.text.casefold().encode()).hexdigest()[:32]


def shareable(table: Table) -> QuerySet[Answer]:
    """A new row takes one of these instead of paying for the same question, oldest first."""
    batches = table.batches.values("id")
    return Answer.objects.filter(batch__in=batches, run__status__in=(*ACTIVE, Status.COMPLETED))


def name_key(name: str) -> str:
    """The same for names that differ in letter case or spacing."""
    return placeholders.key(name).replace(" ", "")


def bind(template: str, columns: list[Column]) -> dict[str, int]:
    usable = {placeholders.key(c.name): c for c in columns if not c.is_report}
    listed = ", ".join(f"{{{column.name[:60]}}}" for column in usable.values())
    if unknown := [n for n in placeholders.names(template) if placeholders.key(n) not in usable]:
        raise Refused(f"There is no column for {{{unknown[0]}}}. The columns are {listed}.")
    keys = map(placeholders.key, placeholders.braced(template))
    if not (bindings := {key: usable[key].key for key in keys if key in usable}):
        raise Refused(f"Put a column’s name in the question. The columns are {listed}.")
    return bindings


class Filler:
    def __init__(self, question: Question, columns: list[Column]) -> None:
        by_key = {column.key: column for column in columns}
        self.question, self.template = question, placeholders.Template(question.template)
        self.columns = {name: by_key[key] for name, key in question.bindings.items()}
        # The questions whose answers it is made from.
        self.follows = {c.question_key for c in self.columns.values() if not c.is_input}

    def fill(self, texts: Mapping[int, str]) -> Filled:
        """`texts` are a row's current values, by column key."""
        if lacking := [
            column.name for column in self.columns.values() if not texts.get(column.key)
        ]:
            return Filled(problem=f"Skipped: no {' or '.join(lacking)}")
        text = self.template.fill({name: texts[c.key] for name, c in self.columns.items()})
        if len(text) > submit.MAX_QUERY:
            return Filled(problem=f"Skipped: its question is over {submit.MAX_QUERY:,} characters")
        return Filled(text)
