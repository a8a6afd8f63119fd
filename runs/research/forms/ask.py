import contextlib
from functools import cached_property
from typing import Any

from django import forms
from django.http import QueryDict

from runs import exactjson
from runs.core import permissions, submit
from runs.core.project_choice import ProjectChoice
from runs.evidence.budgets import BudgetForm
from runs.models import User
from runs.research import efforts
from runs.research.forms.schema_editor import SchemaEditor


def readable(output_schema: str) -> str:
    """A stored schema, laid out for editing."""
    with contextlib.suppress(ValueError):
        return exactjson.dumps(exactjson.loads(output_schema), indent=2)
    return output_schema


class QuestionForm(BudgetForm, ProjectChoice):
    """A question, the shape of its answer, an effort, and whether to check its sources."""

    data: QueryDict
    query = forms.CharField(
        label="Question",
        max_length=submit.MAX_QUERY,
        error_messages={"required": "Write the question that you want researched."},
    )
    output_schema = forms.CharField(required=False, strip=False)
    effort = forms.ChoiceField(choices=efforts.accepted, required=False)

    @cached_property
    def editor(self) -> SchemaEditor:
        if self.is_bound:
            return SchemaEditor.edited(self.data)
        return SchemaEditor.showing(readable(self.initial.get("output_schema", "")))

    @property
    def shows_editor(self) -> bool:
        """It stays folded until it holds something, or one of its own buttons was pressed."""
        is_in_use = self.data.get("action", "check") != "check"
        return bool(self.editor.text.strip() or self.editor.error or is_in_use)

    @property
    def effort_choices(self) -> list[tuple[efforts.Choice, bool]]:
        """Each, and whether it is chosen."""
        offered, given = efforts.choices(), self["effort"].value()
        chosen = given if any(choice.value == given for choice in offered) else ""
        return [(choice, choice.value == chosen) for choice in offered]

    def full_clean(self) -> None:
        super().full_clean()
        if self.is_editing:  # Nothing is wrong yet with a form that is still being filled in.
            # A project that is gone is the exception: the form would fall back to none, unsaid.
            for name in self.errors.keys() - {"project"}:
                del self.errors[name]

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
            data["query"],
            data["output_schema"],
            data["effort"],
            data.get("previous"),
            check_budget=data["check_budget"],
            project=data.get("project"),
        )


class AskForm(QuestionForm):
    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["previous"] = forms.ModelChoiceField(permissions.runs(user), required=False)


class TitleForm(forms.Form):
    title = forms.CharField(
        required=False, max_length=200, widget=forms.TextInput({"autofocus": True})
    )
