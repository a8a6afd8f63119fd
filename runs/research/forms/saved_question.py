import secrets
from typing import Any

from django import forms

from runs.core import submit
from runs.models import SavedQuestion
from runs.research import placeholders
from runs.research.forms.ask import QuestionForm


class SavedQuestionForm(QuestionForm):
    name = forms.CharField(max_length=120)


class PlaceholdersForm(forms.Form):
    """Asks for each placeholder of a saved question."""

    token = forms.CharField(initial=secrets.token_hex, widget=forms.HiddenInput)

    def __init__(self, saved: SavedQuestion, data: Any) -> None:
        super().__init__(data)
        self.saved = saved
        names = placeholders.names(saved.query)
        self.names = {f"value{number}": name for number, name in enumerate(names)}
        self.fields |= {field: forms.CharField(label=name) for field, name in self.names.items()}

    def clean(self) -> None:
        if not self.errors and len(self.run_request().query) > submit.MAX_QUERY:
            raise forms.ValidationError(f"The question is over {submit.MAX_QUERY:,} characters.")

    def run_request(self) -> submit.RunRequest:
        values = {placeholders.key(n): self.cleaned_data[field] for field, n in self.names.items()}
        query = placeholders.Template(self.saved.query).fill(values)
        return submit.RunRequest(query, self.saved.output_schema, self.saved.effort)
