from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from runs.admin.readonly import ReadOnly
from runs.models import Team


@admin.register(Team)
class TeamAdmin(ReadOnly, admin.ModelAdmin[Team]):
    def has_change_permission(self, *_: Any, **__: Any) -> bool:
        return True

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """There is only one row, so go straight to it."""
        return redirect("admin:runs_team_change", Team.load().pk)
