import secrets
from typing import Any

from django import forms

from runs.forms.ask import QuestionForm
from runs.models import SavedQuestion
from runs.services import submit
from runs.tables import blanks


class SavedQuestionForm(QuestionForm):
    name = forms.CharField(max_length=120)


class BlanksForm(forms.Form):
    """Asks for each placeholder of a saved question."""

    token = forms.CharField(initial=secrets.token_hex, widget=forms.HiddenInput)

    def __init__(self, saved: SavedQuestion, data: Any) -> None:
        super().__init__(data)
        self.saved = saved
        self.blanks = {f"blank{n}": name for n, name in enumerate(blanks.names(saved.query))}
        self.fields |= {field: forms.CharField(label=name) for field, name in self.blanks.items()}

    def clean(self) -> None:
        if not self.errors and len(self.ask().query) > submit.MAX_QUERY:
            raise forms.ValidationError(f"The question is over {submit.MAX_QUERY:,} characters.")

    def ask(self) -> submit.Ask:
        values = {blanks.key(name): self.cleaned_data[field] for field, name in self.blanks.items()}
        query = blanks.Template(self.saved.query).fill(values)
        return submit.Ask(query, self.saved.output_schema, self.saved.effort)
