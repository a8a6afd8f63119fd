"""`bulk_create` for records that may exist, in two steps, so that the slow one needs no lock."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.db import connections
from django.db.models import Model

RECORDS_AT_ONCE = 1000


class Upsert:
    def __init__(self, model: type[Model], unique: Sequence[str]) -> None:
        self.connection, meta = connections["default"], model._meta
        self.fields = [field for field in meta.concrete_fields if field is not meta.auto_field]
        quote = self.connection.ops.quote_name
        names = {field.name: quote(str(field.column)) for field in self.fields}
        changes = (f"{sql} = EXCLUDED.{sql}" for name, sql in names.items() if name not in unique)
        self.sql = (
            f"INSERT INTO {quote(meta.db_table)} ({', '.join(names.values())}) VALUES {{}}"
            f" ON CONFLICT ({', '.join(names[name] for name in unique)})"
            f" DO UPDATE SET {', '.join(changes)}"
        )

    def prepare(self, objects: Iterable[Model]) -> list[list[Any]]:
        return [
            [f.get_db_prep_save(getattr(each, f.attname), self.connection) for f in self.fields]
            for each in objects
        ]

    def write(self, records: list[list[Any]]) -> None:
        places = f"({', '.join(['%s'] * len(self.fields))})"
        with self.connection.cursor() as cursor:
            for at in range(0, len(records), RECORDS_AT_ONCE):
                some = records[at : at + RECORDS_AT_ONCE]
                values = [value for record in some for value in record]
                cursor.execute(self.sql.format(", ".join([places] * len(some))), values)
