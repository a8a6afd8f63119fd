"""The plan for each way to start a table, or to add questions or rows to one."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import F

from runs.core.refusal import Refused
from runs.core.submit import RunRequest
from runs.models import BatchKind, Column, Question, Run, Schema, Table, User
from runs.research import placeholders
from runs.tables import columns as column_rules
from runs.tables import refresh
from runs.tables.files import reader
from runs.tables.plan import Item, Plan
from runs.tables.questions import bind, name_key

MAX_ROWS = 20_000


@dataclass(frozen=True, slots=True)
class File:
    name: str
    content: bytes
    keep_closing: bool = False


def new_table(owner: User, name: str, file: File, asked: RunRequest) -> Plan:
    sheet = reader.read(file.content, asked.query, keep_closing=file.keep_closing)
    columns = list[Column]()
    for heading in sheet.columns:
        column_rules.add(columns, heading)
    used = list(bind(asked.query, columns).values())
    naming = columns[0 if columns[0].key in used else used[0] - 1]
    naming.is_name = True
    # Never the question: a table's name is public once it is shared.
    name = name or file.name.rpartition(".")[0] or f"{naming.name} table"
    table = Table(owner=owner, name=Run.title_for(name), project=asked.project)
    plan = Plan(table, BatchKind.FIRST, columns, [], [])
    inputs = list(columns)
    add_question(plan, asked)
    plan.items = [_item(row, inputs, plan) for row in sheet.rows]
    return _with_notes(plan, sheet)


def add_question(plan: Plan, asked: RunRequest, bindings: dict[str, int] | None = None) -> Question:
    question = Question(
        key=len(plan.questions) + 1,
        template=asked.query,
        bindings=bindings or bind(asked.query, plan.columns),
        schema=Schema(text=asked.output_schema) if asked.output_schema else None,
        effort=asked.effort,
        check_budget=asked.check_budget,
    )
    plan.questions.append(question)
    column_rules.add_fields(plan.columns, question, column_rules.paths_in(asked.output_schema))
    return question


def new_question(table: Table, asked: RunRequest) -> Plan:
    plan = Plan.of(table, BatchKind.QUESTION)
    if any(
        (q.template, q.output_schema) == (asked.query, asked.output_schema) for q in plan.questions
    ):
        raise Refused(
            "The table has this question. Refresh asks it again, or fills in what is missing."
        )
    question = add_question(plan, asked)
    plan.items = refresh.items(plan, table.rows.filter(removed_at=None), [question], refresh.ALL)
    return plan


def new_rows(table: Table, file: File) -> Plan:
    plan = Plan.of(table, BatchKind.ROWS)
    inputs = [column for column in plan.columns if column.is_input]
    sheet = reader.read(
        file.content, known=[c.name for c in inputs], keep_closing=file.keep_closing
    )
    by_name = {placeholders.key(column.name): column for column in inputs}
    columns = [
        by_name.get(placeholders.key(name)) or column_rules.add(plan.columns, name)
        for name in sheet.columns
    ]
    keep_unknown(plan, (_item(row, columns, plan) for row in sheet.rows))
    return _with_notes(plan, sheet)


def keep_unknown(plan: Plan, items: Iterable[Item]) -> None:
    """Rows are known by their name, also once it has been corrected."""
    key = plan.columns[0].key
    rows = plan.table.rows.values_list("name_key", "first_name_key", "removed_at")
    known = {"": "It has no name"}
    for *names, removed_at in rows.order_by(F("removed_at").asc(nulls_last=True)):
        known |= dict.fromkeys(
            filter(None, names),
            "It was removed. Restore it under Removed" if removed_at else "The table has it",
        )
    for item in items:
        name = item.texts.get(key, "")
        if reason := known.get(name_key(name)):
            plan.left_out.append((name or ", ".join(filter(None, item.texts.values())), reason))
        else:
            known[name_key(name)] = "It is listed twice"
            plan.items.append(item)
    if len(rows) + len(plan.items) > MAX_ROWS:
        raise Refused(f"A table holds {MAX_ROWS:,} rows. Start another with these.")


def _item(row: reader.SheetRow, columns: list[Column], plan: Plan) -> Item:
    texts = {column.key: text for column, text in zip(columns, row.cells, strict=True) if text}
    typed = {columns[at].key: value for at, value in row.typed.items()}
    return Item(texts, [q.key for q in plan.questions], new_row={"inputs": texts, "typed": typed})


def _with_notes(plan: Plan, sheet: reader.Sheet) -> Plan:
    plan.origin = sheet.origin
    plan.has_closing_rows = any(row.is_closing for row in sheet.set_aside)
    aside = [
        (f"Line {row.line}: {', '.join(filter(None, row.cells))}", row.reason)
        for row in sheet.set_aside
    ]
    plan.left_out = aside + plan.left_out
    return plan
