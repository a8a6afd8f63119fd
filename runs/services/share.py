"""Public, read-only links to one result."""

from datetime import timedelta

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.utils import timezone

from runs.models import Run, ShareLink, Status, Team, User

LIFETIMES = {1: "1 day", 7: "7 days", 30: "30 days", 90: "90 days"}


def require_sharer(run: Run, user: User) -> None:
    if not user.can_manage(run.owner_id):
        raise PermissionDenied("Only the person who started a run, or an admin, can publish it.")
    if run.status != Status.COMPLETED:
        raise PermissionDenied("Only a run with a result can be published.")


def create(run: Run, user: User, days: int) -> ShareLink:
    require_sharer(run, user)
    if not Team.load().public_links:
        raise PermissionDenied("An admin has turned public links off.")
    expires_at = timezone.now() + timedelta(days=days)
    return ShareLink.objects.create(run=run, created_by=user, expires_at=expires_at)


def revoke(links: QuerySet[ShareLink]) -> int:
    return links.filter(revoked_at=None).update(revoked_at=timezone.now())


def shared_run(token: str) -> Run | None:
    link = ShareLink.objects.filter(token=token).select_related("run").first()
    return link.run if link and link.state == "open" and Team.load().public_links else None
