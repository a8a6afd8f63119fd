"""Public, read-only links to one result, or one view of a table."""

from dataclasses import replace
from datetime import timedelta

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.utils import timezone

from runs.core import permissions
from runs.core.refusal import Refused
from runs.models import Run, ShareLink, Table, Team, User
from runs.tables.view import View

SAME_WITHIN = timedelta(seconds=5)
LIFETIMES = {1: "1 day", 7: "7 days", 30: "30 days", 90: "90 days"}


def create(run: Run, user: User, days: int) -> ShareLink:
    return _create(run, user, days)


def create_for_view(view: View, user: User, days: int) -> ShareLink:
    if view.state == "removed":
        raise Refused("Removed rows are never shared. Restore them first.")
    keys = [column.key for column in view.columns]
    return _create(view.table, user, days, view_params=view.params, column_keys=keys)


def view_of(link: ShareLink, table: Table) -> View:
    """As it was made, less the columns that have been hidden since."""
    view = View.of(table, link.view_params)
    by_key = {column.key: column for column in view.all_columns}
    return replace(view, all_columns=[by_key[key] for key in link.column_keys if key in by_key])


def _create(work: Run | Table, user: User, days: int, **shown: object) -> ShareLink:
    permissions.require_manager(user, work, "publish")
    if not Team.load().public_links:
        raise PermissionDenied("An admin has turned public links off.")
    expires_at = timezone.now() + timedelta(days=days)
    # The second click of a slow double click lands on the next page's button, which is a new form.
    window = (expires_at - SAME_WITHIN, expires_at)
    links = work.share_links
    same = links.filter(created_by=user, revoked_at=None, expires_at__range=window, **shown)
    return same.first() or links.create(created_by=user, expires_at=expires_at, **shown)


def revoke(links: QuerySet[ShareLink]) -> int:
    return links.filter(revoked_at=None).update(revoked_at=timezone.now())
