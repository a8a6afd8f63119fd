from django import forms

from runs.services import browse


class FilterForm(forms.Form):
    q = forms.CharField(label="Search", required=False, max_length=300)
    status = forms.ChoiceField(choices=[(s, s) for s in browse.STATUS_FILTERS], required=False)
    person = forms.RegexField(rf"^([0-9]{{1,18}}|{browse.ELSEWHERE})$", required=False)
    since = forms.DateField(label="From", required=False)
    until = forms.DateField(label="To", required=False)
    before = forms.IntegerField(label="Page", required=False, min_value=0, max_value=10**18)

    def filters(self) -> browse.Filters:
        return browse.Filters(**self.cleaned_data)
