from typing import Any, cast

from django import forms
from django.contrib import admin
from django.db.models import Count, QuerySet
from django.http import HttpRequest

from runs.models import Project, User
from runs.projects import changes


class ProjectForm(forms.ModelForm[Project]):
    class Meta:
        widgets = {"members": forms.CheckboxSelectMultiple}
        help_texts = {
            "members": "The owner is always a member.",
            "is_private": "Only its members and admins see it and its work. Making it private "
            "revokes its public links.",
            "is_archived": "Pauses its schedules, and deletes nothing.",
        }


@admin.register(Project)
class ProjectAdmin(admin.ModelAdmin[Project]):
    form = ProjectForm
    fields = ["name", "owner", "is_private", "members", "budget", "is_archived"]
    list_display = ["name", "owner", "is_private", "member_count", "budget", "is_archived"]
    list_filter = ["is_private", "is_archived"]
    list_select_related = ["owner"]
    ordering = ["name"]
    search_fields = ["name"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Project]:
        return super().get_queryset(request).annotate(member_count=Count("members"))

    @admin.display(description="members", ordering="member_count")
    def member_count(self, project: Any) -> int:
        return int(project.member_count)

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        field: Any = super().formfield_for_dbfield(db_field, request, **options)
        if db_field.is_relation:  # Without Django's pop-ups for adding and editing people.
            field.widget = field.widget.widget
        return field

    def view_on_site(self, project: Project) -> str:
        return project.get_absolute_url()

    def get_changeform_initial_data(self, request: HttpRequest) -> dict[str, Any]:
        return {"owner": request.user.pk}

    def has_delete_permission(self, *_: Any, **__: Any) -> bool:
        return False  # It is archived instead, which keeps its work and its costs.

    def save_model(self, request: HttpRequest, obj: Project, form: Any, change: bool) -> None:
        changes.save(obj, cast(User, request.user))

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        super().save_related(request, form, formsets, change)
        form.instance.members.add(form.instance.owner)
