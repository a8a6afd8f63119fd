from django import forms

from runs.services import share


class ShareForm(forms.Form):
    days = forms.TypedChoiceField(choices=share.LIFETIMES.items(), coerce=int, initial=7)
