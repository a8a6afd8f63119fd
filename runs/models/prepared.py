"""Queries that every page makes. Django takes several times longer to compile one than the
database takes to answer it, so the SQL is kept. The rows never are."""

import functools
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from django.db import connection
from django.db.models import QuerySet
from django.db.models.base import ModelState
from django.db.models.query import ModelIterable, get_related_populators

Row = TypeVar("Row")


def prepared(make: Callable[..., QuerySet[Any, Row]]) -> Callable[..., list[Row]]:
    """`make` must depend on its arguments alone, and give models or a `values_list`'s tuples."""

    @functools.lru_cache(256)
    def compiled(*arguments: Hashable) -> tuple[Any, ...]:
        queryset = make(*arguments)
        compiler = queryset.query.get_compiler(using=queryset.db)
        sql, values = compiler.as_sql()
        converters = compiler.get_converters([column for column, _, _ in compiler.select])
        build = _builder(compiler) if queryset._iterable_class is ModelIterable else tuple
        return sql, values, compiler, converters, build

    @functools.wraps(make)
    def fetch(*arguments: Hashable) -> list[Any]:
        sql, values, compiler, converters, build = compiled(*arguments)
        with connection.cursor() as cursor:
            cursor.execute(sql, values)
            return list(map(build, compiler.apply_converters(cursor.fetchall(), converters)))

    return fetch


def _builder(compiler: Any) -> Callable[[list[Any]], Any]:
    """It makes an instance as unpickling does, in a tenth of the time of `__init__`."""
    about = compiler.klass_info
    names = [compiler.select[at][0].target.attname for at in about["select_fields"]]
    model, related = about["model"], get_related_populators(about, compiler.select, "default")  # type: ignore[call-arg]

    def build(row: list[Any]) -> Any:
        instance, state = model.__new__(model), ModelState()
        state.db, state.adding = "default", False
        instance.__dict__.update(zip(names, row, strict=False), _state=state)
        for populator in related:
            populator.populate(row, instance)
        return instance

    return build
