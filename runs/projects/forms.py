from typing import Any

from django import forms
from django.http import QueryDict

from runs.core import permissions
from runs.core.forms import DollarsField
from runs.core.refusal import Refused
from runs.models import Project, User


class ProjectForm(forms.Form):
    name = forms.CharField(max_length=120, widget=forms.TextInput({"autofocus": True}))
    private = forms.BooleanField(required=False)
    members = forms.ModelMultipleChoiceField(User.objects.all(), required=False)
    budget = DollarsField(required=False, min_value=0, max_digits=9)

    def __init__(self, data: QueryDict | None, user: User, project: Project) -> None:
        self.user, self.project = user, project
        members = list(project.members.all()) if project.pk else []
        self.team = sorted({*User.objects.filter(is_active=True), *members}, key=str)
        initial = {"name": project.name, "private": project.is_private, "budget": project.budget}
        super().__init__(data, initial=initial | {"members": [member.pk for member in members]})

    def clean_name(self) -> str:
        return " ".join(self.cleaned_data["name"].split())

    def require_free_name(self) -> None:
        """Among those that this person sees, or the message would tell of a private one."""
        others = permissions.projects(self.user).exclude(pk=self.project.pk or 0)
        name = self.cleaned_data["name"].casefold()
        if name != self.project.name.casefold() and name in (p.name.casefold() for p in others):
            raise Refused("There is a project of that name.")

    def clean(self) -> dict[str, Any]:
        return self.cleaned_data | {"members": list(self.cleaned_data.get("members", ()))}
