"""The field builder and the JSON editor beside it, kept in step.

The JSON is what gets sent. A hidden stamp of both sides, as last shown, tells which was edited.
It also says which shape the JSON was written in, since that cannot always be read from the JSON.
"""

import contextlib
import hashlib
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from typing import Any

from django.http import QueryDict

from runs import exactjson
from runs.results import fields
from runs.schemas import builder, check, response_format
from runs.schemas.builder import Field, Layout
from runs.schemas.sample import sample
from runs.seltz.envelope import Output

CONFLICT = "Both the fields and the JSON were changed. Choose which to keep."
COLUMNS = ("name", "type", "description", "choices", "kept")
# One repair can bring another fault to light.
REPAIR_ROUNDS = 3


@dataclass
class SchemaEditor:
    text: str = ""
    layout: Layout | None = field(default_factory=Layout)
    """None while the JSON is not something that the builder can show."""
    stamp: str = ""
    error: str = ""
    wrapper: dict[str, Any] | None = None
    problems: list[check.Problem] = field(default_factory=list)
    new_text: bool = False
    new_rows: bool = False

    @classmethod
    def showing(cls, text: str) -> "SchemaEditor":
        editor = cls(text)
        editor._read_text()
        editor._read_rows()
        editor.stamp = editor._stamp()
        return editor

    @classmethod
    def edited(cls, data: QueryDict) -> "SchemaEditor":
        editor = cls(data.get("output_schema", ""), _posted_layout(data), data.get("stamp", ""))
        action, _, argument = data.get("action", "").partition(":")
        if editor.layout and action == "remove" and argument.isdecimal():
            del editor.layout.fields[int(argument[:9]) : int(argument[:9]) + 1]
        old_rows, old_text, old_shape = f"{editor.stamp}::".split(":")[:3]
        rows, text, _ = editor._stamp().split(":")
        rows_changed, text_changed = bool(old_rows) and old_rows != rows, old_text != text
        if editor.layout and rows_changed and action != "keep-json":
            if text_changed and action != "keep-fields":
                editor.error = CONFLICT
                return editor
            editor._write_rows(replace(editor.layout, was_record=old_shape == "one"))
        else:
            editor._read_text()
            if text_changed or rows_changed:
                editor._read_rows()
        if action == "repair":
            for _ in range(1 if argument else REPAIR_ROUNDS):
                editor._repair(argument)
        if editor.layout and action == "add" and len(editor.layout.fields) < builder.MAX_FIELDS:
            editor.layout.fields.append(Field())
        editor.new_rows |= action in ("add", "remove")
        # Rows that could not be written stay marked as edited, so they go on blocking the form.
        if not (editor.error and editor.layout):
            editor.stamp = editor._stamp()
        return editor

    @property
    def blockers(self) -> list[check.Problem]:
        return [problem for problem in self.problems if problem.blocks]

    @property
    def preview(self) -> fields.Node | None:
        schema = response_format.inner_schema(self.wrapper) if self.wrapper else None
        shape = fields.read(Output("", exactjson.dumps(sample(schema)), [], {})) if schema else None
        return shape.root if shape else None

    @property
    def rows(self) -> list[tuple[Field, str]]:
        """Each field, with what it keeps of its schema for the form to send back."""
        listed = (self.layout.fields or [Field()]) if self.layout else []
        return [(row, exactjson.dumps([row.original, row.is_required])) for row in listed]

    @property
    def around(self) -> str:
        return exactjson.dumps(self.layout.around if self.layout else {})

    def _read_text(self) -> None:
        self.wrapper, self.problems = None, []
        try:
            if (document := response_format.parse(self.text)) is not None:
                self.wrapper = response_format.wrap(document)
                self.problems = check.problems(self.wrapper)
        except response_format.SchemaError as error:
            self.error = str(error)

    def _read_rows(self) -> None:
        schema = response_format.inner_schema(self.wrapper) if self.wrapper else None
        self.layout = builder.read(schema) if schema else None if self.text.strip() else Layout()
        if self.layout and not self.layout.fields:
            self.layout.fields.append(Field())
        self.new_rows = True

    def _write_rows(self, layout: Layout) -> None:
        self._read_text()
        old = response_format.inner_schema(self.wrapper) if self.wrapper else None
        try:
            self._write_text(builder.write(layout, old))
        except response_format.SchemaError as error:
            self.error = str(error)

    def _write_text(self, schema: dict[str, Any] | None) -> None:
        """A bare schema stays bare, and a wrapped one keeps its name and strictness."""
        document, wrapper = schema, self.wrapper
        if (
            schema
            and wrapper
            and "json_schema" in wrapper
            and not response_format.is_bare(self.text)
        ):
            document = wrapper | {"json_schema": wrapper["json_schema"] | {"schema": schema}}
        self.text, self.new_text = exactjson.dumps(document, indent=2) if document else "", True
        self.error = ""
        self._read_text()

    def _repair(self, key: str) -> None:
        """Repair the problem with this key or, with no key, every one that blocks."""
        chosen = [
            p.repair for p in self.problems if p.repair and (p.key == key if key else p.blocks)
        ]
        for repair in chosen:
            repair()
        if chosen and self.wrapper:
            self._write_text(response_format.inner_schema(self.wrapper))
            self._read_rows()

    def _stamp(self) -> str:
        layout = self.layout or Layout()
        rows = [(row.name, row.type, row.description, row.choices) for row in layout.fields]
        cells = [str(layout.is_list), layout.list_name, *(cell for row in rows for cell in row)]
        return f"{_digest(cells)}:{_digest([self.text])}:{'list' if layout.is_list else 'one'}"


def _digest(texts: list[str]) -> str:
    # Browsers trim and change line ends on the way, which is no edit.
    steady = [text.replace("\r", "").replace("\n", "").strip() for text in texts]
    return hashlib.sha256(repr(steady).encode()).hexdigest()[:12]


def _posted_layout(data: QueryDict) -> Layout | None:
    if "shape" not in data:
        return None
    rows = []
    for name, kind, description, choices, kept in zip_longest(
        *(data.getlist(f"field_{column}") for column in COLUMNS), fillvalue=""
    ):
        row = Field(name.strip(), kind, " ".join(description.split()), choices.strip())
        with contextlib.suppress(ValueError, TypeError):
            original, is_required = exactjson.loads(kept)
            row = replace(row, original=original, is_required=bool(is_required))
        rows.append(row)
    around = {}
    with contextlib.suppress(ValueError, TypeError, AttributeError):
        around = {key: dict(held) for key, held in exactjson.loads(data.get("around", "")).items()}
    return Layout(rows, data["shape"] == "list", data.get("list_name", "").strip(), around)
