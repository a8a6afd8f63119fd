"""`bulk_create` for records that may exist, in two steps, so that the slow one needs no lock."""

import json
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from django.db import connections
from django.db.models import Model

RECORDS_AT_ONCE = 1000


class Upsert:
    """PostgreSQL is sent one JSON text, because its driver is slow with thousands of values."""

    def __init__(self, model: type[Model], unique: Sequence[str]) -> None:
        self.connection, meta = connections["default"], model._meta
        self.is_json = self.connection.vendor == "postgresql"
        self.fields = [field for field in meta.concrete_fields if field is not meta.auto_field]
        quote = self.connection.ops.quote_name
        names = {field.name: quote(str(field.column)) for field in self.fields}
        table, listed = quote(meta.db_table), ", ".join(names.values())
        from_json = f"SELECT {listed} FROM json_populate_recordset(NULL::{table}, %s)"
        changes = (f"{sql} = EXCLUDED.{sql}" for name, sql in names.items() if name not in unique)
        self.sql = (
            f"INSERT INTO {table} ({listed}) {from_json if self.is_json else 'VALUES {}'}"
            f" ON CONFLICT ({', '.join(names[name] for name in unique)})"
            f" DO UPDATE SET {', '.join(changes)}"
        )

    def prepare(self, objects: Iterable[Model]) -> list[Any]:
        return [self._json(each) if self.is_json else self._values(each) for each in objects]

    def write(self, records: list[Any]) -> None:
        places = f"({', '.join(['%s'] * len(self.fields))})"
        with self.connection.cursor() as cursor:
            for at in range(0, len(records), RECORDS_AT_ONCE):
                some = records[at : at + RECORDS_AT_ONCE]
                if self.is_json:
                    cursor.execute(self.sql, [f"[{','.join(some)}]"])
                else:
                    values = [value for record in some for value in record]
                    cursor.execute(self.sql.format(", ".join([places] * len(some))), values)

    def _values(self, each: Model) -> list[Any]:
        return [f.get_db_prep_save(getattr(each, f.attname), self.connection) for f in self.fields]

    def _json(self, each: Model) -> str:
        return json.dumps({f.column: getattr(each, f.attname) for f in self.fields}, default=_text)


def _text(value: datetime | bytes) -> str:
    """As PostgreSQL reads it."""
    return value.isoformat() if isinstance(value, datetime) else f"\\x{value.hex()}"
