from typing import Any

from django import forms
from django.http import QueryDict

from runs.evidence import corrections
from runs.evidence.reviews import VERDICTS
from runs.exactjson import Number
from runs.results import links
from runs.results.fields import Value


class ReviewForm(forms.Form):
    verdict = forms.ChoiceField(
        choices=[(verdict, verdict) for verdict in VERDICTS], required=False
    )
    correction = forms.CharField(required=False, max_length=2000)
    source_url = forms.CharField(required=False, max_length=2048)
    note = forms.CharField(required=False, max_length=2000)

    def __init__(self, data: QueryDict | None, value: Value, output_schema: str) -> None:
        super().__init__(data)
        self.value, self.correction_type = value, corrections.type_of(value, output_schema)

    def clean(self) -> dict[str, Any] | None:
        """As `reviews.record` takes it. With no verdict, as on Enter, what was typed decides."""
        if self.errors:
            return None
        verdict, correction, url, note = (self.cleaned_data[name] for name in self.fields)
        if not correction:
            return {"verdict": verdict or "note", "note": note}
        if verdict not in ("", "wrong"):
            raise forms.ValidationError("You have typed a correction. Save it, or clear it first.")
        if url and not links.is_web(url):
            raise forms.ValidationError(
                "The source must be an address that starts with https:// or http://."
            )
        try:
            if isinstance(corrections.parse(correction, self.correction_type), Number):
                corrections.require_same_unit(correction, self.value)
        except ValueError as error:
            raise forms.ValidationError(str(error)) from None
        typed = {
            "correction": correction,
            "correction_type": self.correction_type,
            "source_url": url,
        }
        return {"verdict": "wrong", "note": note} | typed
