from datetime import date
from typing import Any

from django import forms
from django.utils import timezone

from runs.core import spending
from runs.core.ids import IdConverter
from runs.models import Status
from runs.research.run_list import ELSEWHERE
from runs.usage.charges import PARTIAL, Part
from runs.usage.selection import NO_PROJECT, Selection, end_of_month

FIRST_DAY, LAST_DAY = date(2000, 1, 1), date(2999, 12, 31)


def _one_of(*values: str) -> forms.ChoiceField:
    return forms.ChoiceField(choices=[(value, value) for value in values], required=False)


class SelectionForm(forms.Form):
    """With no dates it is `month`, or this one. A missing end is left open."""

    since = forms.DateField(label="From", required=False)
    until = forms.DateField(label="To", required=False)
    month = forms.DateField(input_formats=["%Y-%m"], required=False)
    project = forms.RegexField(rf"^({IdConverter.regex}|{NO_PROJECT})$", required=False)
    person = forms.RegexField(rf"^({IdConverter.regex}|{ELSEWHERE})$", required=False)
    effort = forms.CharField(max_length=40, required=False)
    outcome = _one_of(*Status.values, PARTIAL)
    part = _one_of(*Part)
    without_private = forms.BooleanField(required=False)

    def clean(self) -> dict[str, Any]:
        since, until = self.cleaned_data.get("since"), self.cleaned_data.get("until")
        if since and until and since > until:
            raise forms.ValidationError("“From” is after “To”. Swap them, or clear one.")
        return self.cleaned_data

    def selection(self) -> Selection:
        given, current = dict(self.cleaned_data), spending.this_month()
        since, until, month = (given.pop(name) for name in ("since", "until", "month"))
        if not (since or until):
            since = max(min(month or current, current), FIRST_DAY)
            until = end_of_month(since)
        since = min(max(since or FIRST_DAY, FIRST_DAY), LAST_DAY)
        until = max(since, min(until or timezone.localdate(), end_of_month(current)))
        return Selection(since, until, **given)
