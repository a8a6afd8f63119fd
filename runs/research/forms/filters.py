from django import forms

from runs.core.ids import IdConverter
from runs.research import run_list


class FilterForm(forms.Form):
    q = forms.CharField(label="Search", required=False, max_length=300)
    status = forms.ChoiceField(choices=[(s, s) for s in run_list.STATUS_FILTERS], required=False)
    person = forms.RegexField(rf"^({IdConverter.regex}|{run_list.ELSEWHERE})$", required=False)
    since = forms.DateField(label="From", required=False)
    until = forms.DateField(label="To", required=False)
    before = forms.IntegerField(label="Page", required=False, min_value=0)

    def filters(self) -> run_list.Filters:
        return run_list.Filters(**self.cleaned_data)
