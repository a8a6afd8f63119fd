import functools
import zoneinfo

from django import forms
from django.contrib.auth.forms import BaseUserCreationForm

from runs.models import Role, User


class FirstAdminForm(BaseUserCreationForm[User]):
    class Meta:
        model = User
        fields = ["username"]

    def save(self, commit: bool = True) -> User:
        self.instance.role = Role.ADMIN
        return super().save(commit)


@functools.cache
def zone_choices() -> list[tuple[str, str]]:
    names = sorted(zoneinfo.available_timezones() - {"localtime", "Factory"})
    return [(name, name.replace("_", " ")) for name in names]


class PreferencesForm(forms.ModelForm[User]):
    time_zone = forms.ChoiceField(choices=zone_choices)

    class Meta:
        model = User
        fields = ["email", "wants_email", "time_zone"]

    def clean(self) -> None:
        if self.cleaned_data.get("wants_email") and self.cleaned_data.get("email") == "":
            self.add_error("email", "Give the address to write to.")


class TokenForm(forms.Form):
    name = forms.CharField(
        max_length=100, widget=forms.TextInput({"placeholder": "What it is for"})
    )
