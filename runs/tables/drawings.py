"""Each row's cells as HTML, made when they are built, so that a page has only to join them.

A drawing holds nothing that depends on who looks, or on the names, order or hiding of columns.
One that another release made is never shown: its row is drawn afresh until the worker replaces it.
"""

import functools
import zlib
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from django.db.models import QuerySet
from django.template.loader import get_template
from django.urls import reverse
from markupsafe import escape

from runs.core import code_version
from runs.models import Cell, Column, RowDrawing
from runs.models.prepared import prepared

Parts = tuple[bytes, bytes, bytes, bytes, bytes, bytes]
"""A cell's attributes, values, badge and label, its text's length, and a mark if it is a number."""

DRAWN = ("text", "values", "states", "status", "previous", "number", "answer_id")
_SEPARATOR = "\0"
_FIELDS = 7  # A column's key, and the parts.


def outdated() -> QuerySet[RowDrawing]:
    return RowDrawing.objects.filter(code_version.differs_in("stamp"))


def draw(table_id: int, row_id: int, cells: Iterable[tuple[int, bool, Any]]) -> RowDrawing:
    """Each cell comes after its column's key, and whether that is an input."""
    macros, panel, parts = _macros(), _panel(table_id), list[str]()
    for key, is_input, cell in cells:
        parts += [
            str(key),
            macros.attributes_of(cell) if cell.states else "",
            macros.values_of(row_id, key, is_input, cell, panel),
            macros.badge_of(cell) if cell.status or "stale" in cell.states else "",
            escape(cell.text[:60]) if is_input else "",
            str(len(cell.text)),
            "" if cell.number is None else "#",
        ]
    packed = pack(part.replace(_SEPARATOR, "") for part in parts)
    return RowDrawing(row_id=row_id, stamp=code_version.current(), packed=packed)


def from_cells(row_ids: list[int]) -> list[RowDrawing]:
    cells, tables = defaultdict(list), {}
    found = list(
        Cell.objects.filter(row__in=row_ids).values_list("row_id", "column_id", *DRAWN, named=True)
    )
    columns = Column.objects.in_bulk({cell.column_id for cell in found})
    for cell in found:
        column = columns[cell.column_id]
        cells[cell.row_id].append((column.key, column.is_input, cell))
        tables[cell.row_id] = column.table_id
    return [draw(tables.get(pk, 0), pk, cells[pk]) for pk in row_ids]


def read(row_ids: list[int]) -> list[dict[bytes, Parts]]:
    """For each row, its cells by their column's key. One that is not built yet has none."""
    found, current = _stored(row_ids=row_ids), code_version.current()
    kept = {row_id: packed for row_id, stamp, packed in found if stamp == current}
    if missing := [pk for pk in row_ids if pk not in kept]:
        kept |= {drawing.pk: drawing.packed for drawing in from_cells(missing)}
    return [_by_key(unpack(kept[pk])) for pk in row_ids]


@prepared
def _stored(row_ids: list[int]) -> QuerySet[RowDrawing, tuple[int, str, Any]]:
    return RowDrawing.objects.filter(row__in=row_ids).values_list("row", "stamp", "packed")


def pack(parts: Iterable[str]) -> bytes:
    return zlib.compress(_SEPARATOR.join(parts).encode())


def unpack(packed: bytes | memoryview) -> list[bytes]:
    return zlib.decompress(packed).split(_SEPARATOR.encode())


def _by_key(parts: list[bytes]) -> dict[bytes, Parts]:
    cells: Any = zip(*(parts[at::_FIELDS] for at in range(1, _FIELDS)), strict=True)
    return dict(zip(parts[::_FIELDS], cells, strict=False))


@functools.lru_cache(64)
def _panel(table_id: int) -> str:
    """Where the addresses of its cells begin."""
    return reverse("cell", args=[table_id, 0, 0]).removesuffix("0/0/")


def _macros() -> Any:
    return get_template("tables/grid.html").template.module  # type: ignore[attr-defined]
