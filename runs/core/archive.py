"""Archived work, and the work of archived projects, is left out of lists."""

from typing import TypeVar

from django.db.models import Q, QuerySet
from django.http import HttpRequest

from runs.models import Work

W = TypeVar("W", bound=Work)
IS_ARCHIVED = Q(is_archived=True) | Q(project__is_archived=True)


def listed(request: HttpRequest, work: QuerySet[W]) -> tuple[QuerySet[W], bool]:
    """What a list shows, and whether there is anything archived."""
    archived = work.filter(IS_ARCHIVED)
    shown = archived if request.GET.get("archived") else work.exclude(IS_ARCHIVED)
    return shown, archived.exists()
