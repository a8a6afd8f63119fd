"""Each batch becomes a table with one question. The worker then builds its cells."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from typing import Any

from django.db import migrations


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def key(name: str) -> str:
    visible = "".join(c for c in name if unicodedata.category(c) != "Cf").replace("_", " ")
    return " ".join(unicodedata.normalize("NFKC", visible).casefold().split())


def schema_for(apps: Any, text: str) -> Any:
    schemas = apps.get_model("runs", "Schema").objects
    return schemas.get_or_create(digest=digest(text), defaults={"text": text})[0] if text else None


def store_schemas_once(apps: Any, editor: Any) -> None:
    bodies, ids = apps.get_model("runs", "Body").objects, defaultdict(list)
    known: dict[str, Any] = {}
    for pk, text in (
        bodies.exclude(output_schema="").values_list("pk", "output_schema").iterator(200)
    ):
        if (name := digest(text)) not in known:
            known[name] = schema_for(apps, text)
        ids[name].append(pk)
    for name, listed in ids.items():
        for at in range(0, len(listed), 500):
            bodies.filter(pk__in=listed[at : at + 500]).update(schema=known[name])


def make_tables(apps: Any, editor: Any) -> None:
    for batch in apps.get_model("runs", "Batch").objects.order_by("id"):
        tables = apps.get_model("runs", "Table").objects
        name = batch.file_name.rpartition(".")[0] or " ".join(batch.query.split())
        batch.table = table = tables.create(name=name[:200], owner_id=batch.owner_id)
        tables.filter(pk=table.pk).update(created_at=batch.created_at)
        batch.save(update_fields=["table"])
        keys = {key(name): at for at, name in enumerate(batch.columns, 1)}
        braced = map(
            key, re.findall(r"(?!(?<=\{)\{[^{}]{1,100}\}\})\{([^{}\n]{1,100})\}", batch.query)
        )
        bindings = {name: keys[name] for name in braced if name in keys}
        name_key = 1 if 1 in bindings.values() else next(iter(bindings.values()), 1)
        for at, name in enumerate(batch.columns, 1):
            table.columns.create(key=at, position=at, name=name[:200], is_name=at == name_key)
        schema = schema_for(apps, batch.output_schema)
        table.questions.create(
            key=1, template=batch.query, bindings=bindings, schema=schema, effort=batch.effort
        )
        make_rows(apps, batch)


def make_rows(apps: Any, batch: Any) -> None:
    Row, Answer = (apps.get_model("runs", name) for name in ("Row", "Answer"))
    old = list(batch.rows.order_by("line"))
    rows = Row.objects.bulk_create(
        Row(
            table=batch.table,
            inputs={str(at): text for at, text in enumerate(row.cells, 1) if text},
            removed_at=batch.created_at if "hidden in the workbook" in row.problem else None,
        )
        for row in old
    )
    # A row that was retried has had several runs, of which it pointed only at the last.
    runs = defaultdict(list)
    for run_id, query in batch.runs.order_by("id").values_list("id", "body__query"):
        runs[query].append(run_id)
    Answer.objects.bulk_create(
        Answer(
            row=row,
            question_key=1,
            batch=batch,
            run_id=run_id,
            asked=digest(was.question.casefold())[:32],
        )
        for row, was in zip(rows, old, strict=True)
        if was.question
        for run_id in runs.get(was.question) or [None]
    )


class Migration(migrations.Migration):
    dependencies = [("runs", "0008_tables")]
    operations = [migrations.RunPython(store_schemas_once), migrations.RunPython(make_tables)]
