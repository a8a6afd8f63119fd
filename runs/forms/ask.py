import secrets

from django import forms
from django.conf import settings

from runs import exactjson
from runs.models import Run
from runs.schemas import accept
from runs.services import submit


def effort_choices() -> list[tuple[str, str]]:
    return [("", "Seltz’s default"), *((name, name.capitalize()) for name in settings.SELTZ_PRICES)]


class AskForm(forms.Form):
    query = forms.CharField(
        label="Question",
        max_length=submit.MAX_QUERY,
        error_messages={"required": "Write the question that you want researched."},
    )
    output_schema = forms.CharField(label="JSON schema", required=False, strip=False)
    effort = forms.ChoiceField(choices=effort_choices, required=False)
    previous = forms.ModelChoiceField(Run.objects.all(), required=False)
    # One per showing of the form, so that a double click or a resent form is one run.
    token = forms.CharField(required=False, initial=secrets.token_hex)

    def clean_query(self) -> str:
        return str(self.cleaned_data["query"]).replace("\r\n", "\n")

    def clean_output_schema(self) -> str:
        try:
            document = accept.parse(self.cleaned_data["output_schema"])
            return "" if document is None else exactjson.dumps(accept.wrap(document))
        except accept.SchemaError as error:
            raise forms.ValidationError(str(error)) from None

    def ask(self) -> submit.Ask:
        data = self.cleaned_data
        return submit.Ask(data["query"], data["output_schema"], data["effort"], data["previous"])
