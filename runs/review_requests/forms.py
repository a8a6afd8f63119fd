from typing import Any

from django import forms

from runs.models import User

MAX_LENGTH = 2000


def _text() -> forms.CharField:
    widget = forms.Textarea({"rows": 4, "dir": "auto"})
    return forms.CharField(required=False, max_length=MAX_LENGTH, widget=widget)


class AskForm(forms.Form):
    reviewer = forms.TypedChoiceField(
        label="Colleague",
        error_messages={
            "required": "Choose a colleague.",
            "invalid_choice": "That person cannot review this. Choose someone else.",
        },
    )
    note = _text()

    def __init__(self, data: Any, colleagues: list[User]) -> None:
        super().__init__(data)
        by_id, field = {str(person.pk): person for person in colleagues}, self.fields["reviewer"]
        assert isinstance(field, forms.TypedChoiceField)
        field.choices = [("", "Choose…"), *((pk, str(person)) for pk, person in by_id.items())]
        field.coerce = by_id.__getitem__


class ReplyForm(forms.Form):
    reply = _text()
