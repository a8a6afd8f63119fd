import contextlib
from functools import cached_property
from typing import Any

from django import forms
from django.conf import settings
from django.http import QueryDict

from runs import exactjson
from runs.core import permissions, submit
from runs.models import User
from runs.research.forms.schema_editor import SchemaEditor


def effort_choices() -> list[tuple[str, str]]:
    return [("", "Seltz’s default"), *((name, name.capitalize()) for name in settings.SELTZ_PRICES)]


def readable(output_schema: str) -> str:
    """A stored schema, laid out for editing."""
    with contextlib.suppress(ValueError):
        return exactjson.dumps(exactjson.loads(output_schema), indent=2)
    return output_schema


class QuestionForm(forms.Form):
    """A question, the shape of its answer and an effort."""

    data: QueryDict
    query = forms.CharField(
        label="Question",
        max_length=submit.MAX_QUERY,
        error_messages={"required": "Write the question that you want researched."},
    )
    output_schema = forms.CharField(required=False, strip=False)
    effort = forms.ChoiceField(choices=effort_choices, required=False)

    @cached_property
    def editor(self) -> SchemaEditor:
        if self.is_bound:
            return SchemaEditor.edited(self.data)
        return SchemaEditor.showing(readable(self.initial.get("output_schema", "")))

    def full_clean(self) -> None:
        super().full_clean()
        if self.is_editing:  # Nothing is wrong yet with a form that is still being filled in.
            self.errors.clear()

    @property
    def is_editing(self) -> bool:
        """Without JavaScript, the editor's own buttons post the whole form."""
        return "action" in self.data

    def is_valid(self) -> bool:
        return super().is_valid() and not self.is_editing

    def clean_output_schema(self) -> str:
        if self.editor.error or self.editor.blockers:
            raise forms.ValidationError("Nothing was spent. Fix the schema first.")
        return exactjson.dumps(self.editor.wrapper) if self.editor.wrapper else ""

    def run_request(self) -> submit.RunRequest:
        data = self.cleaned_data
        return submit.RunRequest(
            data["query"], data["output_schema"], data["effort"], data.get("previous")
        )


class AskForm(QuestionForm):
    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["previous"] = forms.ModelChoiceField(permissions.runs(user), required=False)


class TitleForm(forms.Form):
    title = forms.CharField(
        required=False, max_length=200, widget=forms.TextInput({"autofocus": True})
    )
