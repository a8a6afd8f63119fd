from django import forms

from runs.evidence.reviews import VERDICTS


class ReviewForm(forms.Form):
    verdict = forms.ChoiceField(choices=[(verdict, verdict) for verdict in VERDICTS])
    correction = forms.CharField(required=False, max_length=2000)
    note = forms.CharField(required=False, max_length=2000)

    def clean(self) -> None:
        if self.cleaned_data.get("verdict") == "confirmed" and self.cleaned_data.get("correction"):
            self.add_error(
                "correction", "A confirmed value needs none. Clear it, or mark it wrong."
            )
