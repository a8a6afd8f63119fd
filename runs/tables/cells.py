"""Building a row's cells from its inputs, answers and reviews."""

import re
from typing import Any

from runs.evidence.matching import numbers
from runs.evidence.matching.text import SearchableText, fold
from runs.models import Answer, Cell, Column, Row, Status
from runs.results import report
from runs.results.fields import Value
from runs.tables import history
from runs.tables.history import Entry, Reader
from runs.tables.questions import Filled, Filler, name_key

FAILED = (Status.FAILED, Status.REJECTED, Status.UNCONFIRMED)
MAX_DRAWN_VALUES = 30
MAX_DRAWN_TEXT = 300
SORT_CHARACTERS = 80


def build(
    row: Row,
    answers: list[Answer],
    columns: list[Column],
    fillers: dict[int, Filler],
    reader: Reader,
) -> list[Cell]:
    """In the order of the columns, and unsaved. Also sets what the row holds of them."""
    cells = [_cell(row, column, reader.entries(column, answers)) for column in columns]
    texts = {cell.column.key: cell.text for cell in cells}
    for key, filler in fillers.items():
        status, states = _progress(
            [a for a in answers if a.question_key == key], filler.fill(texts)
        )
        for cell in cells:
            if cell.column.question_key == key and not cell.column.is_input:
                cell.status, cell.states = status[:200], " ".join([*cell.states.split(), *states])
    states = [state for cell in cells for state in cell.states.split()]
    row.needs_review = any("review" in cell.states for cell in cells if not cell.column.is_hidden)
    row.is_stale = "stale" in states
    row.is_failed, row.is_changed = "failed" in states, "changed" in states
    row.is_empty = any(cell.is_empty and not cell.column.is_input for cell in cells)
    row.name_key = next((name_key(cell.text) for cell in cells if cell.column.is_name), "")
    return cells


def fresh_texts(cells: list[Cell]) -> dict[int, str]:
    """What questions are made from. A stale value may be about something else."""
    return {cell.column.key: cell.text for cell in cells if "stale" not in cell.states}


def sort_text(text: str) -> str:
    return fold(text[:SORT_CHARACTERS])[:SORT_CHARACTERS]


def number_in(text: str) -> float | None:
    """What it sorts and filters by, if it is an amount such as 4200 or €1,200.50."""
    if re.fullmatch(r"-?[0-9]{1,30}(\.[0-9]{1,30})?", text):
        return float(text)
    if len(text) > 30 or not re.match(r"\D{0,4}[0-9]", text):
        return None
    amount = numbers.leading(page := SearchableText(text))
    return float(amount.number) if amount and amount.end == len(page.folded) else None


def _cell(row: Row, column: Column, entries: list[Entry]) -> Cell:
    cell = Cell(row=row, column=column, values=[], text=row.inputs.get(str(column.key), ""))
    if not cell.text and (entry := history.shown(entries)):
        cell.answer, cell.answered_at = entry.answer, entries[-1].run.ended_at
        cell.text = _opening(entry) if column.is_report else entry.text
        cell.values = [_drawn(value, entry) for value in entry.values[:MAX_DRAWN_VALUES]]
        before = history.replaced(entries)
        cell.previous = before.text if before else ""
        of_claims = entry.claim_assessments if column.is_report else []
        # Most long reports have some claim that matching cannot place. That is no news.
        doubtful = [each for each in of_claims if each.lacks_a_figure or each.is_disputed]
        assessments = [*map(entry.assessment, entry.originals), *doubtful]
        needs_review = any(assessment.needs_review for assessment in assessments)
        is_wrong = any(assessment.is_wrong for assessment in of_claims)
        cell.states = " ".join(
            ["review"] * needs_review + ["wrong"] * is_wrong + ["changed"] * bool(before)
        )
    # An empty list is an answer: there are none.
    cell.is_empty = not cell.text and not any(value["text"] == "None" for value in cell.values)
    typed = row.typed.get(str(column.key))
    cell.number = typed[0] if typed else number_in(cell.text)
    cell.sort_text = sort_text(cell.text)
    cell.is_long = max(len(cell.text), len(cell.sort_text)) >= SORT_CHARACTERS
    return cell


def _opening(entry: Entry) -> str:
    output = entry.run.body.output
    return report.opening(output.text, output.urls)[:MAX_DRAWN_TEXT]


def _drawn(value: Value, entry: Entry) -> dict[str, Any]:
    assessment = entry.assessment(value)
    finding, decision = assessment.finding, assessment.decision
    seen = (finding.url, finding.match) if finding and not value.original else ()
    return {
        "key": value.key,
        "path": value.path,
        "text": _drawn_text(value),
        "is_number": value.is_number,
        "grounding": value.grounding,
        "evidence": finding.verdict if finding else "",
        "review": decision.verdict if decision else "",
        "version": assessment.version,
        "is_open": assessment.needs_review,
        "source": next(([href, host] for _, _, href, host in value.links(*seen) if href), None),
    }


def _drawn_text(value: Value) -> str:
    if value.data is None:
        return "Withheld" if value.original else "Not found"
    return "None" if value.data == [] else value.text[:MAX_DRAWN_TEXT]


def _progress(answers: list[Answer], filled: Filled) -> tuple[str, list[str]]:
    """A status in words, unless it is simply done, and the states that follow from it."""
    done = [a for a in answers if a.run and a.run.status == Status.COMPLETED]
    states = ["stale"] if done and done[-1].asked not in ("", filled.digest) else []
    run = answers[-1].run if answers else None
    if answers and answers[-1].is_waiting:
        return "Queued", states
    if run and run.status in FAILED:
        return run.outcome.capitalize(), [*states, "failed"]
    if run and (run.is_active or run.is_partial):
        return run.outcome.capitalize(), states
    if done:
        return "", states
    if run and run.seltz_id:
        return "Cancelled", states
    return filled.problem or "Not asked", states
