from typing import Any

from django import forms

from runs.core.ids import IdConverter
from runs.research import run_list


def _id(label: str, lowest: int = 0) -> forms.IntegerField:
    return forms.IntegerField(label=label, required=False, min_value=lowest, max_value=10**18)


class FilterForm(forms.Form):
    q = forms.CharField(label="Search", required=False, max_length=300)
    status = forms.ChoiceField(choices=[(s, s) for s in run_list.STATUS_FILTERS], required=False)
    person = forms.RegexField(rf"^({IdConverter.regex}|{run_list.ELSEWHERE})$", required=False)
    project = forms.RegexField(rf"^({IdConverter.regex}|{run_list.NO_PROJECT})$", required=False)
    archived = forms.BooleanField(required=False)
    since = forms.DateField(label="From", required=False)
    until = forms.DateField(label="To", required=False)
    table = _id("Table", lowest=1)
    before = _id("Page")
    after = _id("Page")
    tables_before = _id("Page", lowest=1)

    def clean(self) -> dict[str, Any]:
        since, until = self.cleaned_data.get("since"), self.cleaned_data.get("until")
        if since and until and since > until:
            self.add_error(
                "since",
                f"{since.day} {since:%B %Y} is after the To date, {until.day} {until:%B %Y}."
                " Swap them, or clear one.",
            )
        return self.cleaned_data

    def filters(self) -> run_list.Filters:
        return run_list.Filters(**self.cleaned_data)
