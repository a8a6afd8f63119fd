"""Choosing a project on a form, and remembering the choice."""

from typing import Any, Self

from django import forms
from django.db.models import Q

from runs.core import permissions
from runs.core.ids import parse_id
from runs.models import Project, User


class ProjectChoice(forms.Form):
    data: Any
    projects: list[Project]

    def offering_projects(self, user: User, inherited: int | None = None) -> Self:
        """A script that sends no choice gets the `inherited` one, so that nothing goes public."""
        inherited = inherited or self.initial.get("project")
        # One that is archived is still offered to its own work, and refused with the reason.
        own = Q(pk__in=[inherited, parse_id(self.data.get("project", ""))])
        self.initial.setdefault("project", inherited or user.last_project_id)
        visible = permissions.projects(user)
        self.projects = list(visible.filter(Q(is_archived=False) | own))
        self.fields["project"] = forms.ModelChoiceField(
            visible, required=False, error_messages={"invalid_choice": "There is no such project."}
        )
        if self.is_bound and inherited and "project" not in self.data:
            self.data = self.data.copy()
            self.data["project"] = str(inherited)
        return self


def remember(user: User, project: Project | None) -> None:
    User.objects.filter(pk=user.pk).update(last_project=project)
