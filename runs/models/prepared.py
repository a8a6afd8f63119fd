"""Queries that every page makes. Django takes several times longer to compile one than the
database takes to answer it, so the SQL is kept. The rows never are."""

import functools
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from django.db import connection
from django.db.models import QuerySet
from django.db.models.base import ModelState
from django.db.models.query import ModelIterable

Row = TypeVar("Row")


def prepared(make: Callable[..., QuerySet[Any, Row]]) -> Callable[..., list[Row]]:
    """`make` must depend on its arguments alone, and give models (with no `select_related`) or
    the tuples of a `values_list`."""

    @functools.lru_cache(256)
    def compiled(*arguments: Hashable) -> tuple[Any, ...]:
        queryset = make(*arguments)
        compiler = queryset.query.get_compiler(using=queryset.db)
        sql, values = compiler.as_sql()
        columns: list[Any] = [column for column, _, _ in compiler.select]
        model = queryset.model if queryset._iterable_class is ModelIterable else None
        names = [column.target.attname for column in columns] if model else []
        return sql, values, compiler, compiler.get_converters(columns), model, names

    @functools.wraps(make)
    def fetch(*arguments: Hashable) -> list[Any]:
        sql, values, compiler, converters, model, names = compiled(*arguments)
        with connection.cursor() as cursor:
            cursor.execute(sql, values)
            rows = compiler.apply_converters(cursor.fetchall(), converters)
        return [_instance(model, names, row) if model else tuple(row) for row in rows]

    return fetch


def _instance(model: Any, names: list[str], row: list[Any]) -> Any:
    """As unpickling makes one, in a tenth of the time of `__init__`."""
    instance, state = model.__new__(model), ModelState()
    state.db, state.adding = "default", False
    instance.__dict__.update(zip(names, row, strict=True), _state=state)
    return instance
