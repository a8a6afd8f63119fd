"""Growing a table from a run's list of records, and finding more of them."""

import contextlib
from collections import defaultdict
from collections.abc import Collection

from runs import exactjson
from runs.core.refusal import Refused
from runs.core.submit import RunRequest
from runs.evidence import current, reviews
from runs.evidence.matching.equality import is_null
from runs.models import BatchKind, Cell, Column, Run, Table, User
from runs.results import fields
from runs.results.fields import Value
from runs.schemas import repairs, response_format, walk
from runs.tables import actions
from runs.tables import columns as column_rules
from runs.tables.plan import Item, Plan

MAX_QUERY_BYTES = 8000  # No limit is published for research, and this is Seltz's for answers.
NAMING = ("name", "company", "company_name", "firm", "title", "target", "product")


def records_of(run: Run) -> list[list[Value]]:
    """The current values of each record of its longest list."""
    data = fields.read(run.body.output)
    found = current.data(data, reviews.assessments_of(run)).lists if data else []
    longest = max(found, key=lambda listed: len(listed.rows), default=None)
    rows = longest.rows if longest else []
    return [values for row in rows if (values := list(fields.values(row)))]


def new_table(owner: User, run: Run, name: str, asked: RunRequest | None) -> Plan:
    if not (records := records_of(run)):
        raise Refused("This run has no list of records.")
    depth = _depth(records[0])
    paths = list(
        dict.fromkeys(column_rules.path_of(v, depth) for values in records for v in values)
    )
    texts = [column_rules.path_of(v, depth) for v in records[0] if isinstance(v.data, str)]
    name_path = next((p for p in (*((n,) for n in NAMING), *texts) if p in paths), paths[0])
    columns = list[Column]()
    column_rules.add(
        columns, fields.label(name_path[-1]), question_key=1, path=list(name_path), is_name=True
    )
    plan = Plan(
        Table(owner=owner, name=Run.title_for(name or run.title), source=run, project=run.project),
        BatchKind.FIRST,
        columns,
        [],
        [],
    )
    # The list's own fields become a question too, so that they can be refreshed row by row.
    template = "Research {name}, which is one of the answers to this question:\n\n" + _cut(
        run.body.query, 6000
    )
    listed = RunRequest(template, _record_schema(run, records[0][0].keys[:depth]), run.effort)
    question = actions.add_question(plan, listed, {"name": columns[0].key})
    column_rules.add_fields(columns, question, paths)
    if asked:
        actions.add_question(plan, asked)
    plan.items = _items(plan, run, records)
    return plan


def search(table: Table, count: int) -> RunRequest:
    """The list's question again, without the names that the table holds."""
    if not (run := table.source):
        raise Refused("Only a table that grew from a run’s list can find more.")
    names = Cell.objects.filter(column__table=table, column__is_name=True).exclude(text="")
    held = "; ".join(
        " ".join(name.split())
        for name in names.order_by("row").values_list("text", flat=True)[:1000]
    )
    query = (
        f"Find {count} more answers to this question:\n\n{_cut(run.body.query, 4000)}\n\n"
        f"Leave out these, which we have: {held}"
    )
    if len(query.encode()) > MAX_QUERY_BYTES:
        query = _cut(query, MAX_QUERY_BYTES).rpartition(";")[0]
    return RunRequest(query, run.body.output_schema, run.effort, title=f"{count} more for {table}")


def found_rows(table: Table, run: Run, chosen: Collection[int | None] | None = None) -> Plan:
    plan = Plan.of(table, BatchKind.ROWS)
    items = _items(plan, run, records_of(run))
    actions.keep_unknown(
        plan, (i for i in items if chosen is None or i.new_row["record"][-1] in chosen)
    )
    return plan


def _items(plan: Plan, run: Run, records: list[list[Value]]) -> list[Item]:
    items, own = [], [column for column in plan.columns if column.question_key == 1]
    for values in records:
        depth, by_path = _depth(values), defaultdict(list)
        for value in values:
            by_path[column_rules.path_of(value, depth)].append(value)
        texts = {
            c.key: "; ".join(
                v.text
                for v in column_rules.values_in(c, by_path)
                if v.data != [] and not is_null(v)
            )
            for c in own
        }
        new_row = {"run": run.id, "record": values[0].keys[:depth]}
        items.append(
            Item(texts, [question.key for question in plan.questions[1:]], new_row=new_row)
        )
    return items


def _depth(values: list[Value]) -> int:
    """How many keys lead to the record: those up to its index in the list."""
    return next(at for at, key in enumerate(values[0].keys, 1) if isinstance(key, int))


def _record_schema(run: Run, keys: tuple[str | int, ...]) -> str:
    with contextlib.suppress(ValueError, LookupError, TypeError):
        wrapper = exactjson.loads(run.body.output_schema)
        root = response_format.inner_schema(wrapper) or {}
        if record := walk.at(root, keys):
            schema = {key: root[key] for key in repairs.ROOT_KEYWORDS if key in root} | record
            return exactjson.dumps(
                wrapper | {"json_schema": wrapper["json_schema"] | {"schema": schema}}
            )
    return '{"type": "json_object"}'


def _cut(text: str, size: int) -> str:
    return text.encode()[:size].decode(errors="ignore")
