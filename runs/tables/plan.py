"""What an action on a table would ask and cost, before anything is saved or spent."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import Any

from runs.core import guard, spending
from runs.core.refusal import Refused
from runs.models import BatchKind, Column, Question, Table
from runs.tables.questions import Filler, shareable

TRIAL = 3
MAX_CHARACTERS = 60_000_000


@dataclass(slots=True)
class Item:
    """A row, old or new, and the questions to put to it."""

    texts: dict[int, str]
    """Its current values, by column key."""
    questions: list[int]
    row_id: int | None = None
    new_row: dict[str, Any] = field(default_factory=dict)
    """`inputs` and `typed`, or the `run` and `record` that it comes from."""
    busy: frozenset[int] = frozenset()
    """The questions that are under way for it."""


@dataclass(frozen=True, slots=True)
class Line:
    item: int
    question: int
    name: str
    text: str
    problem: str
    price: Decimal
    """Nothing for a row that is skipped, or that shares another's run."""
    identity: object
    """The same for lines that share a run."""


@dataclass
class Plan:
    table: Table
    kind: str
    columns: list[Column]
    """Those that the table has and those that it would get. So too its questions."""
    questions: list[Question]
    items: list[Item]
    left_out: list[tuple[str, str]] = field(default_factory=list)
    """Rows that are not added: what each is, and why."""
    origin: str = ""
    has_closing_rows: bool = False
    check_budget: Decimal = Decimal(0)
    """A schedule's, which stands in for each question's own."""

    @classmethod
    def of(cls, table: Table, kind: str) -> "Plan":
        """For a table as it stands, with nothing to ask yet."""
        questions = list(table.questions.select_related("schema"))
        return cls(table, kind, list(table.columns.all()), questions, [])

    @cached_property
    def check_budgets(self) -> dict[int, Decimal]:
        """For each run, by its question's key."""
        return {q.key: self.check_budget or q.check_budget for q in self.questions}

    @cached_property
    def lines(self) -> list[Line]:
        fillers = {question.key: Filler(question, self.columns) for question in self.questions}
        name_key = next(column.key for column in self.columns if column.is_name)
        lines, size = [], 0
        seen: set[object] = set(self._answered())
        for at, item in enumerate(self.items):
            coming = set(item.busy)
            for key in item.questions:
                filler = fillers[key]
                later = {
                    c.key: f"{{{c.name}}}"
                    for c in filler.columns.values()
                    if not c.is_input and c.question_key in coming
                }
                filled = filler.fill(item.texts | later)
                price = spending.price(filler.question.effort) + self.check_budgets[key]
                if (size := size + len(filled.text)) > MAX_CHARACTERS:
                    raise Refused(
                        f"The questions come to over {MAX_CHARACTERS:,} characters in all."
                    )
                identity = (key, filled.digest, at) if later else (key, filled.digest)
                is_paid = not filled.problem and identity not in seen
                seen.add(identity)
                coming |= set() if filled.problem else {key}
                lines.append(
                    Line(
                        at,
                        key,
                        item.texts.get(name_key, ""),
                        filled.text,
                        filled.problem,
                        price * is_paid,
                        identity,
                    )
                )
        return lines

    def _answered(self) -> Iterable[tuple[int, str]]:
        if self.kind != BatchKind.ROWS:
            return ()
        return shareable(self.table).values_list("question_key", "asked")

    @property
    def has_work(self) -> bool:
        return bool(self.paid or self.new_rows) or not all(column.pk for column in self.columns)

    @cached_property
    def paid(self) -> list[Line]:
        return [line for line in self.lines if line.price]

    @cached_property
    def skipped(self) -> list[Line]:
        return [line for line in self.lines if line.problem]

    @property
    def shared(self) -> int:
        return len(self.lines) - len(self.paid) - len(self.skipped)

    @cached_property
    def new_rows(self) -> int:
        return sum(bool(item.new_row) for item in self.items)

    @cached_property
    def trial_items(self) -> set[int]:
        return set(list(dict.fromkeys(line.item for line in self.paid))[:TRIAL])

    def lines_to_ask(self, trial: bool) -> list[Line]:
        """A trial takes along the rows that share its runs, or the rest would pay again."""
        later = {x.identity for x in self.paid if trial and x.item not in self.trial_items}
        return [x for x in self.lines if not x.problem and x.identity not in later]

    def cost(self, trial: bool = False) -> Decimal:
        return sum(
            (x.price for x in self.paid if not trial or x.item in self.trial_items), Decimal(0)
        )

    @property
    def check_cost(self) -> Decimal:
        """The part of its cost that is the most for checking sources."""
        return sum((self.check_budgets[line.question] for line in self.paid), Decimal(0))

    @cached_property
    def shown(self) -> guard.Shown:
        rows = [(item.row_id, item.new_row) for item in self.items]
        options = [(q.output_schema, q.effort, float(q.check_budget)) for q in self.questions]
        # Or a refresh that a colleague has made since would look the same, and be bought again.
        batches = self.table.batches.exclude(kind=BatchKind.CHECK).count() if self.table.pk else 0
        return guard.price(self.cost()) | {
            "preview": guard.version(rows, [x.text for x in self.lines], options),
            "table": guard.version(batches),
        }
