from dataclasses import replace
from typing import Any
from urllib.parse import quote

from django import forms

from runs.core import submit
from runs.core.project_choice import ProjectChoice
from runs.models import SavedQuestion
from runs.research import placeholders, saved_questions
from runs.research.forms.ask import QuestionForm


class SavedQuestionForm(QuestionForm):
    name = forms.CharField(max_length=120)


class PlaceholdersForm(ProjectChoice):
    """Asks for each placeholder of a saved question."""

    def __init__(self, saved: SavedQuestion, data: Any) -> None:
        super().__init__(data)
        self.saved = saved
        # By name, so that a typed value stays with its placeholder if the question is edited.
        self.names = {
            f"value-{quote(placeholders.key(n))}": n for n in placeholders.names(saved.query)
        }
        self.fields |= {field: forms.CharField(label=name) for field, name in self.names.items()}

    def clean(self) -> None:
        if not self.errors and len(self.run_request().query) > submit.MAX_QUERY:
            raise forms.ValidationError(f"The question is over {submit.MAX_QUERY:,} characters.")

    def run_request(self) -> submit.RunRequest:
        values = {placeholders.key(n): self.cleaned_data[field] for field, n in self.names.items()}
        query = placeholders.Template(self.saved.query).fill(values)
        asked = saved_questions.run_request(self.saved)
        return replace(asked, query=query, project=self.cleaned_data["project"])
