"""What a table's public page draws."""

from typing import Any

from django.core.paginator import Paginator

from runs.results import fields, links, report
from runs.results.fields import Value
from runs.seltz.envelope import urls_by_id
from runs.sharing.exports.contents import REMARKS
from runs.sharing.exports.sheet import Line, SheetColumn
from runs.sharing.table_lines import TableLines
from runs.tables.view import PAGE_SIZE, View


def page(view: View, number: str | None) -> dict[str, Any]:
    table = TableLines(view)
    rows = Paginator(table.row_ids, PAGE_SIZE).get_page(number)
    columns, lines = table.sheet_columns(), table.read(list(rows))
    values = {column: _values(column, lines) for column in columns}
    return {
        "name": view.table.name,
        "researched_at": table.researched_between()[1],
        "page": rows,
        "columns": columns,
        "lines": lines,
        "widths": {column: _width(column, lines) for column in columns},
        "numeric": {c for c in columns if values[c] and all(v.is_number for v in values[c])},
        "has_corrections": any(v.original for line in lines for c in line.row.values() for v in c),
        "remarks": REMARKS,
        "written": _written,
        "host_of": links.host,
    }


def _values(column: SheetColumn, lines: list[Line]) -> list[Value]:
    return [v for line in lines for v in line.row.get(column.key, []) if v.data is not None]


def _width(column: SheetColumn, lines: list[Line]) -> str:
    inputs = [str(line.inputs.get(column.key, "")) for line in lines]
    # With room for the link that follows a value.
    texts = [f"{column.text_of(value)} ↗" for value in _values(column, lines)]
    return fields.width_for(column.heading, inputs + texts)


def _written(value: Value) -> tuple[str, str]:
    """A report's opening words, and its HTML."""
    urls = urls_by_id(value.sources)
    return report.opening(value.text, urls), report.render(value.text, urls, stands_alone=True).html
