from django import forms

from runs.sharing import public_links


class ShareForm(forms.Form):
    days = forms.TypedChoiceField(choices=public_links.LIFETIMES.items(), coerce=int, initial=7)
