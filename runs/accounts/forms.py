from typing import Any

from django import forms
from django.contrib.auth.forms import AdminUserCreationForm, BaseUserCreationForm
from django.http import QueryDict

from runs.accounts.people import Person
from runs.core import permissions
from runs.core.forms import time_zone_choices
from runs.core.refusal import Refused
from runs.models import Role, User


class FirstAdminForm(BaseUserCreationForm[User]):
    class Meta:
        model = User
        fields = ["username"]


class InviteForm(forms.Form):
    who = forms.CharField(label="Name or e-mail address", max_length=400)
    role = forms.ChoiceField(
        choices=Role.choices,
        initial=Role.ANALYST,
        widget=forms.RadioSelect,
        help_text=User._meta.get_field("role").help_text,
    )
    projects = forms.TypedMultipleChoiceField(
        coerce=int, required=False, widget=forms.CheckboxSelectMultiple
    )

    def __init__(self, data: QueryDict | None, admin: User) -> None:
        super().__init__(data)
        self.fields["projects"].choices = [  # type: ignore[attr-defined]
            (project.pk, f"{project} (private)" if project.is_private else project.name)
            for project in permissions.projects(admin).filter(is_archived=False)
        ]

    def clean_who(self) -> Person:
        try:
            return Person.parse(self.cleaned_data["who"])
        except Refused as refusal:
            raise forms.ValidationError(str(refusal)) from None


class AddUserForm(AdminUserCreationForm[User]):
    """Django admin's. Whoever is given no password is invited."""

    def validate_passwords(self, *args: Any, **kwargs: Any) -> None:
        if not (self.data.get("password1") or self.data.get("password2")):
            self.cleaned_data["usable_password"] = "false"
        super().validate_passwords(*args, **kwargs)


class ForgotPasswordForm(forms.Form):
    email = forms.CharField(
        label="Username or e-mail address",
        max_length=254,
        widget=forms.TextInput(
            {"autocomplete": "username", "autocapitalize": "none", "autofocus": True}
        ),
    )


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
