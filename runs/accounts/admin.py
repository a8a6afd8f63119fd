from typing import Any

from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from runs.core.admin import ReadOnly
from runs.models import Team, Token, User


@admin.register(User)
class PeopleAdmin(UserAdmin[User]):
    list_display = ["username", "first_name", "last_name", "role", "monthly_limit", "is_active"]
    list_filter = ["role", "is_active"]
    filter_horizontal = []
    fieldsets = [
        (None, {"fields": ["username", "password", "role", "is_active", "monthly_limit"]}),
        ("Person", {"fields": ["first_name", "last_name", "email"]}),
    ]
    add_fieldsets = [(None, {"fields": ["username", "role", "password1", "password2"]})]

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        # Nobody can shut themselves out, so there is always an admin left.
        return ["role", "is_active"] if obj == request.user else []

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return False  # Deactivating keeps their name on their runs.


@admin.register(Token)
class TokenAdmin(ReadOnly, admin.ModelAdmin[Token]):
    list_display = ["__str__", "user", "created_at", "used_at"]
    exclude = ["digest"]

    def has_delete_permission(self, *_: Any, **__: Any) -> bool:
        return True  # That is how one is revoked.


@admin.register(Team)
class TeamAdmin(ReadOnly, admin.ModelAdmin[Team]):
    def has_change_permission(self, *_: Any, **__: Any) -> bool:
        return True

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """There is only one row, so go straight to it."""
        return redirect("admin:runs_team_change", Team.load().pk)
