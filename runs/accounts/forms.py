from django import forms
from django.contrib.auth.forms import BaseUserCreationForm
from django.http import QueryDict

from runs.core.forms import time_zone_choices
from runs.models import User


class FirstAdminForm(BaseUserCreationForm[User]):
    class Meta:
        model = User
        fields = ["username"]


class PreferencesForm(forms.Form):
    email = forms.EmailField(required=False, max_length=254)
    wants_email = forms.BooleanField(required=False)
    time_zone = forms.ChoiceField(choices=time_zone_choices)

    def __init__(self, data: QueryDict | None, user: User) -> None:
        initial = {"email": user.email, "wants_email": user.wants_email, "time_zone": user.zone.key}
        super().__init__(data, initial=initial)

    def clean(self) -> None:
        if self.cleaned_data.get("wants_email") and self.cleaned_data.get("email") == "":
            self.add_error("email", "Give the address to write to.")


class TokenForm(forms.Form):
    name = forms.CharField(
        max_length=100, widget=forms.TextInput({"placeholder": "What it is for"})
    )
