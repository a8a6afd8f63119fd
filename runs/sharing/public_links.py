"""Public, read-only links to one result."""

from datetime import timedelta

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.utils import timezone

from runs.core import permissions
from runs.models import Run, ShareLink, Team, User

SAME_WITHIN = timedelta(seconds=5)
LIFETIMES = {1: "1 day", 7: "7 days", 30: "30 days", 90: "90 days"}


def create(run: Run, user: User, days: int) -> ShareLink:
    permissions.require_manager(user, run, "publish")
    if not Team.load().public_links:
        raise PermissionDenied("An admin has turned public links off.")
    expires_at = timezone.now() + timedelta(days=days)
    # The second click of a slow double click lands on the next page's button, which is a new form.
    window = (expires_at - SAME_WITHIN, expires_at)
    same = run.share_links.filter(created_by=user, revoked_at=None, expires_at__range=window)
    return same.first() or ShareLink.objects.create(run=run, created_by=user, expires_at=expires_at)


def revoke(links: QuerySet[ShareLink]) -> int:
    return links.filter(revoked_at=None).update(revoked_at=timezone.now())
