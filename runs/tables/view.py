"""A table as its address asks for it: which rows, in which order, and which columns."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any
from urllib.parse import urlencode

from django.db.models import Aggregate, Exists, OuterRef, Q, QuerySet, TextField

from runs.core.ids import parse_id
from runs.evidence.matching.text import fold
from runs.models import Cell, Column, Row, Table
from runs.models.prepared import prepared
from runs.search import index
from runs.search.query import parse
from runs.tables.cells import number_in, sort_text
from runs.tables.counts import STATES

PAGE_SIZE = 50
COMPARISONS = {">=": "gte", "<=": "lte", ">": "gt", "<": "lt", "=": "exact"}


class _JsonArray(Aggregate):
    function = "json_group_array"
    output_field = TextField()

    def as_postgresql(self, compiler: Any, connection: Any) -> Any:
        return self.as_sql(compiler, connection, template="json_agg(%(expressions)s)::text")


@dataclass
class View:
    table: Table
    all_columns: list[Column]
    sort: Column | None = None
    is_descending: bool = False
    state: str = ""
    """A key of STATES, `removed`, or nothing."""
    filters: dict[Column, str] = field(default_factory=dict)
    search: str = ""

    @classmethod
    def of(cls, table: Table, asked: Mapping[str, object]) -> "View":
        """From `sort=3` or `sort=-3`, `show=review`, `q=words`, and `c3=text` for column 3."""
        columns = _columns(table_id=table.pk)
        for column in columns:
            column.table = table
        sort, state = str(asked.get("sort", "")), str(asked.get("show", ""))
        texts = {
            column: str(asked.get(f"c{column.key}", "")).replace("\0", "").strip()[:200]
            for column in columns
        }
        return cls(
            table,
            columns,
            next((column for column in columns if column.key == parse_id(sort.lstrip("-"))), None),
            sort.startswith("-"),
            state if state in (*STATES, "removed") else "",
            {column: text for column, text in texts.items() if text},
            str(asked.get("q", "")).replace("\0", "").strip()[:300],
        )

    @property
    def columns(self) -> list[Column]:
        return [column for column in self.all_columns if not column.is_hidden]

    @cached_property
    def params(self) -> dict[str, str]:
        sort = f"{'-' * self.is_descending}{self.sort.key}" if self.sort else ""
        params = {"sort": sort, "show": self.state, "q": self.search} | {
            f"c{c.key}": text for c, text in self.filters.items()
        }
        return {name: value for name, value in params.items() if value}

    def query(self, **changes: object) -> str:
        return "?" + urlencode(
            {name: value for name, value in (self.params | changes).items() if value}
        )

    def query_ending(self, name: str) -> str:
        """Up to the value of this parameter."""
        others = [(other, value) for other, value in self.params.items() if other != name]
        return "?" + urlencode([*others, (name, "")])

    def rows(self) -> QuerySet[Row]:
        rows = self._unfiltered_rows()
        for column in self.filters:
            rows = rows.filter(pk__in=self._passing(column).values("row"))
        return rows

    def row_ids(self) -> list[int]:
        """All of them, in order."""
        return list(dict.fromkeys(pk for part in self._in_order() for pk in part))

    def count(self) -> int:
        if self.filters:
            return len(self._filtered_ids)
        if self.search:
            return self.rows().count()
        return int(self.table.row_counts.get(self.state or "all", 0))

    def __getitem__(self, wanted: slice) -> list[int]:
        """Some of `row_ids`, without reading the rest. This and `count` serve a paginator."""
        if self.filters and self.sort is None:
            return self._filtered_ids[wanted]
        skip, size, found = wanted.start, wanted.stop - wanted.start, list[int]()
        for part in self._in_order():
            found += part[skip : skip + size - len(found)]
            if len(found) == size:
                break
            skip = skip - part.count() if skip and not found else 0
        return found

    @cached_property
    def _filtered_ids(self) -> list[int]:
        """One scan gives both the count and the page. As one value, they are read much faster."""
        listed = self._cells(next(iter(self.filters))).aggregate(ids=_JsonArray("row"))
        return sorted(json.loads(listed["ids"] or "[]"))

    def _in_order(self) -> Iterator[QuerySet[Any, int]]:
        """Numbers, texts, empty cells and cells not yet built: each a stretch of one index."""
        if self.sort is None:
            yield self.rows().order_by("id").values_list("id", flat=True)
            return
        cells, sign = self._cells(self.sort).values_list("row", flat=True), "-" * self.is_descending
        # `in`, because SQLite seeks an index by a comparison, and Django would write NOT.
        filled = cells.filter(is_empty__in=[False])
        filled = filled.order_by(f"{sign}number", f"{sign}sort_text", "row_id")
        yield filled.filter(number__isnull=False)
        yield filled.filter(number=None)
        yield cells.filter(is_empty__in=[True]).order_by("row_id")
        unbuilt = ~Exists(Cell.objects.filter(row=OuterRef("id"), column=self.sort))
        yield self.rows().filter(unbuilt).order_by("id").values_list("id", flat=True)

    def _cells(self, column: Column) -> QuerySet[Cell]:
        """The column's cells in these rows. Mostly that needs no look at the rows themselves."""
        cells = self._passing(column)
        for other in self.filters.keys() - {column}:
            cells = cells.filter(row__in=self._passing(other).values("row"))
        if self.state or self.search:
            return cells.filter(row__in=self._unfiltered_rows())
        if self.table.row_counts.get("removed"):
            return cells.exclude(row__in=self.table.rows.filter(removed_at__isnull=False))
        return cells

    def _passing(self, column: Column) -> QuerySet[Cell]:
        cells, text = Cell.objects.filter(column=column), self.filters.get(column)
        return cells.filter(_matching(text, column)) if text else cells

    def _unfiltered_rows(self) -> QuerySet[Row]:
        rows = self.table.rows.filter(removed_at__isnull=self.state != "removed")
        if self.state in STATES:
            rows = rows.filter(**{STATES[self.state][1]: True})
        return index.rows(rows, self.table.pk, parse(self.search)) if self.search else rows


@prepared
def _columns(table_id: int) -> QuerySet[Column]:
    return Column.objects.filter(table=table_id)


@prepared
def _any_long_cell(column_id: int) -> QuerySet[Cell, tuple[int]]:
    return Cell.objects.filter(column=column_id, is_long=True).values_list("column")[:1]


def _matching(text: str, column: Column) -> Q:
    """Text that a cell holds, or a comparison such as `> 1,000`."""
    sign, rest = re.fullmatch(r"(?s)([<>]=?|=|)\s*(.*)", text).groups()  # type: ignore[union-attr]
    number = number_in(rest)
    if sign and number is not None:
        return Q(**{f"number__{COMPARISONS[sign]}": number})
    if sign:  # Dates are written year first, so they compare as text.
        return Q(**{f"sort_text__{COMPARISONS[sign]}": sort_text(rest)}, is_empty=not rest)
    holds = Q(sort_text__contains=fold(text))
    if _any_long_cell(column_id=column.pk):  # The index has all of a short text.
        long = Cell.objects.filter(column=column, is_long=True, text__icontains=text)
        holds |= Q(row__in=long.values("row"))
    return holds if number is None else holds | Q(number=number)
