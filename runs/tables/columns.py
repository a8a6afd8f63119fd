"""A table's columns: which a question gives, and which of a result's values belong in each."""

import contextlib
from collections.abc import Iterable, Iterator
from itertools import islice

from runs import exactjson
from runs.models import Column, Question, Table
from runs.research import placeholders
from runs.results import fields
from runs.results.fields import Value
from runs.schemas import response_format, walk

MAX_COLUMNS = 250
MAX_DEPTH = 4

Path = tuple[str, ...]


def path_of(value: Value, record: int = 0) -> Path:
    """Without indexes, and without the first `record` keys, which lead to its record."""
    return tuple(key for key in value.keys[record:] if isinstance(key, str))


def values_in(column: Column, by_path: dict[Path, list[Value]]) -> list[Value]:
    """A list that is empty or was not found stands for each of its records' fields."""
    path = tuple(column.path or ())
    for length in range(len(path), -1, -1):
        if found := by_path.get(path[:length]):
            return found if length == len(path) else [v for v in found if v.data in (None, [], {})]
    return []


def paths_in(output_schema: str) -> list[Path]:
    # There may be none, and an imported run's can be wrong in any way.
    with contextlib.suppress(ValueError, LookupError, TypeError):
        root = response_format.inner_schema(exactjson.loads(output_schema)) or {}
        return [path for path in islice(_paths(root, root, ()), MAX_COLUMNS) if path]
    return []


def _paths(root: walk.Schema, given: object, path: Path) -> Iterator[Path]:
    schema = walk.resolve(root, given)
    schema = walk.resolve(root, schema["items"]) if "items" in schema else schema
    if len(path) >= MAX_DEPTH or not walk.properties(schema):
        yield path
        return
    for name, inner in walk.properties(schema).items():
        yield from _paths(root, inner, (*path, name))


def add(columns: list[Column], name: str, **details: object) -> Column:
    """Unsaved, at the end, and under a name that no other column has."""
    taken, name = {placeholders.key(column.name) for column in columns}, name[:190]
    names = (f"{name} {n}" if n > 1 else name for n in range(1, len(columns) + 2))
    key = max((column.key for column in columns), default=0) + 1
    free = next(name for name in names if placeholders.key(name) not in taken)
    columns.append(Column(key=key, position=key, name=free, **details))
    return columns[-1]


def save(table: Table, added: list[Column]) -> None:
    for column in added:
        column.table = table
    Column.objects.bulk_create(added)


def add_fields(columns: list[Column], question: Question, paths: Iterable[Path]) -> list[Column]:
    """One for each path that is new. A question with no fields gets its report as a column."""
    own = [tuple(c.path) for c in columns if c.question_key == question.key and c.path is not None]
    added = []
    for path in paths:
        is_new = not any(known[: len(path)] == path for known in own)
        if is_new and len(columns) < MAX_COLUMNS:
            name = " › ".join(map(fields.label, path)) or "Value"
            added.append(add(columns, name, question_key=question.key, path=list(path)))
            own.append(path)
    if not any(column.question_key == question.key for column in columns):
        added.append(add(columns, "Report", question_key=question.key))
    return added
