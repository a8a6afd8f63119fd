"""Queries that every page makes. Django takes several times longer to compile one than the
database takes to answer it, so the SQL is kept. The rows never are."""

import functools
import json
from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeVar

from django.db import connection
from django.db.models import BigIntegerField, Expression, QuerySet
from django.db.models.base import ModelState
from django.db.models.query import ModelIterable, get_related_populators

Row = TypeVar("Row")
Value = int | str | list[int]


class Parameter(Expression):
    """Holds the place of a number, a text or a list of ids that each call gives anew."""

    def __init__(self, name: str, is_list: bool) -> None:
        super().__init__(BigIntegerField())
        self.name, self.is_list = name, is_list

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        each = "value FROM json_each(%s)" if connection.vendor == "sqlite" else "unnest(%s::int8[])"
        return f"(SELECT {each})" if self.is_list else "%s", (self,)

    def fill(self, values: dict[str, Value]) -> Value:
        value = values[self.name]
        return json.dumps(value) if self.is_list and connection.vendor == "sqlite" else value


def prepared(make: Callable[..., QuerySet[Any, Row]]) -> Callable[..., list[Row]]:
    """`make` must depend on its arguments alone, and give models or a `values_list`'s tuples.

    It is compiled once for each set of positional arguments. For a keyword argument it gets a
    `Parameter`, so one compilation serves every value.
    """

    @functools.lru_cache(128)
    def compiled(*arguments: Hashable, **are_lists: bool) -> tuple[Any, ...]:
        queryset = make(*arguments, **{name: Parameter(name, v) for name, v in are_lists.items()})
        compiler = queryset.query.get_compiler(using=queryset.db)
        sql, values = compiler.as_sql()
        converters = compiler.get_converters([column for column, _, _ in compiler.select])
        build = _builder(compiler) if queryset._iterable_class is ModelIterable else tuple
        return sql, values, compiler, converters, build

    @functools.wraps(make)
    def fetch(*arguments: Hashable, **given: Value) -> list[Any]:
        are_lists = {name: isinstance(value, list) for name, value in given.items()}
        sql, values, compiler, converters, build = compiled(*arguments, **are_lists)
        found = rows(sql, [v.fill(given) if isinstance(v, Parameter) else v for v in values])
        return list(map(build, compiler.apply_converters(found, converters)))

    return fetch


def rows(sql: str, values: Sequence[Any] = ()) -> list[tuple[Any, ...]]:
    """For SQL that is sent again and again. PostgreSQL then plans it only once."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":  # Django's own cursor pastes the values in.
            cursor.cursor = connection.Database.Cursor(connection.connection)  # type: ignore[attr-defined]
        cursor.execute(sql, values)
        return list(cursor.fetchall())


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
