"""A table as its address asks for it: which rows, in which order, and which columns."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import urlencode

from django.db.models import Count, F, Q, QuerySet

from runs.core.ids import parse_id
from runs.evidence.matching.text import fold
from runs.models import Cell, Column, Row, Table
from runs.search import index
from runs.search.query import parse
from runs.tables.cells import number_in

PAGE_SIZE = 50
STATES = {
    "review": ("Needs review", Q(needs_review=True)),
    "changed": ("Changed", Q(is_changed=True)),
    "empty": ("Empty", Q(is_empty=True)),
    "stale": ("Stale", Q(is_stale=True)),
    "failed": ("Failed", Q(is_failed=True)),
}
COMPARISONS = {">=": "gte", "<=": "lte", ">": "gt", "<": "lt", "=": "exact"}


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
        columns = list(table.columns.all())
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

    @property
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

    def rows(self) -> QuerySet[Row]:
        rows = self.table.rows.filter(removed_at__isnull=self.state != "removed")
        if self.state in STATES:
            rows = rows.filter(STATES[self.state][1])
        for column, text in self.filters.items():
            rows = rows.filter(
                pk__in=Cell.objects.filter(_matching(text), column=column).values("row")
            )
        return index.rows(rows, self.table.pk, parse(self.search)) if self.search else rows

    def row_ids(self) -> "QuerySet[Row, int] | QuerySet[Cell, int]":
        """In order. Numbers come before text, and empty cells last in either direction."""
        if self.sort is None:
            return self.rows().order_by("id").values_list("id", flat=True)
        number = (F("number").desc if self.is_descending else F("number").asc)(nulls_last=True)
        cells = Cell.objects.filter(column=self.sort, row__in=self.rows())
        text = f"{'-' * self.is_descending}sort_text"
        return cells.order_by("is_empty", number, text, "row_id").values_list("row", flat=True)

    def counts(self) -> dict[str, int]:
        is_kept = Q(removed_at=None)
        states = {name: Count("id", filter=is_kept & rows) for name, (_, rows) in STATES.items()}
        return self.table.rows.aggregate(
            all=Count("id", filter=is_kept), removed=Count("removed_at"), **states
        )


def _matching(text: str) -> Q:
    """Text that a cell holds, or a comparison such as `> 1,000`."""
    sign, rest = re.fullmatch(r"(?s)([<>]=?|=|)\s*(.*)", text).groups()  # type: ignore[union-attr]
    number = number_in(rest)
    if sign and number is not None:
        return Q(**{f"number__{COMPARISONS[sign]}": number})
    if sign:  # Dates are written year first, so they compare as text.
        return Q(**{f"sort_text__{COMPARISONS[sign]}": fold(rest)[:80]}, is_empty=not rest)
    holds = Q(text__icontains=text) | Q(sort_text__contains=fold(text))
    return holds if number is None else holds | Q(number=number)
