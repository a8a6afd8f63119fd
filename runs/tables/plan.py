"""The questions that a table and a template make, before anything is spent."""

from dataclasses import dataclass
from functools import cached_property

from runs.research import placeholders
from runs.tables.files import reader
from runs.tables.files.limits import TableError

MAX_CHARACTERS = 30_000_000


@dataclass(frozen=True, slots=True)
class PlannedRow:
    line: int
    cells: list[str]
    question: str
    """Empty if the row is incomplete."""
    problem: str = ""


@dataclass(frozen=True)
class Plan:
    columns: list[str]
    rows: list[PlannedRow]
    origin: str

    @cached_property
    def questions(self) -> list[str]:
        return [row.question for row in self.rows if not row.problem]

    @cached_property
    def set_aside(self) -> list[PlannedRow]:
        return [row for row in self.rows if row.problem]


def make(data: bytes, template: str, longest: int) -> Plan:
    """A repeated row gets the first one's question to the letter, and so shares its run."""
    read, filler = reader.read(data, template), placeholders.Template(template)
    wanted = {placeholders.key(name) for name in placeholders.braced(template)}
    used = {
        key: at for at, name in enumerate(read.columns) if (key := placeholders.key(name)) in wanted
    }
    rows, firsts, size = list[PlannedRow](), dict[str, PlannedRow](), 0
    for line, cells in ((row.line, row.cells) for row in read.rows):
        if empty := [read.columns[at] for at in used.values() if not cells[at]]:
            rows.append(PlannedRow(line, cells, "", f"Skipped: no {' or '.join(empty)}"))
            continue
        question = filler.fill({key: cells[at] for key, at in used.items()})
        size += len(question)
        if len(question) > longest:
            raise TableError(f"Line {line} makes a question of more than {longest:,} characters.")
        if size > MAX_CHARACTERS:
            raise TableError(f"The questions come to over {MAX_CHARACTERS:,} characters in all.")
        row = PlannedRow(line, cells, question)
        first = firsts.setdefault(question.casefold(), row)
        repeat = f"Repeats line {first.line}, and shares its result"
        rows.append(row if first is row else PlannedRow(line, cells, first.question, repeat))
    rows += [PlannedRow(r.line, r.cells, "", f"Skipped: {r.reason}") for r in read.set_aside]
    rows.sort(key=lambda row: row.line)
    if not firsts:
        raise TableError(f"No row is complete. Line {rows[0].line}: {rows[0].problem}.")
    return Plan(read.columns, rows, read.origin)
