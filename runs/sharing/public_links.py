"""Public, read-only links to one result."""

from datetime import timedelta

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.utils import timezone

from runs.core import permissions
from runs.models import Run, ShareLink, Team, User

LIFETIMES = {1: "1 day", 7: "7 days", 30: "30 days", 90: "90 days"}


def create(run: Run, user: User, days: int) -> ShareLink:
    permissions.require_manager(user, run, "publish")
    if not Team.load().public_links:
        raise PermissionDenied("An admin has turned public links off.")
    expires_at = timezone.now() + timedelta(days=days)
    return ShareLink.objects.create(run=run, created_by=user, expires_at=expires_at)


def revoke(links: QuerySet[ShareLink]) -> int:
    return links.filter(revoked_at=None).update(revoked_at=timezone.now())
