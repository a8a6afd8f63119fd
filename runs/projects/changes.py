"""Saving a project, and what follows for its work."""

from collections.abc import Iterable

from django.db.models import F, Q, QuerySet

from runs.core import guard, permissions
from runs.core.lock import mark_changed, write_lock
from runs.models import Project, Schedule, ShareLink, Table, User
from runs.schedules import slots
from runs.sharing import public_links


def shown(project: Project) -> guard.Shown:
    members = sorted(project.members.values_list("id", flat=True))
    return {
        "name": f"“{project}”",
        "access": "private" if project.is_private else "open",
        "budget": "none" if project.budget is None else f"${project.budget:,.2f}",
        "list of members": guard.version(members),
    }


def save(project: Project, by: User, members: Iterable[User] | None = None) -> int:
    """Returns how many public links it revoked."""
    with write_lock():
        was_private = Project.objects.filter(pk=project.pk, is_private=True).exists()
        project.save()
        if members is not None:
            project.members.set(members)
        project.members.add(project.owner)
        if project.is_archived:
            pause(Schedule.objects.filter(project=project), by, "Its project was archived.")
        Table.objects.filter(project=project).update(revision=F("revision") + 1)
        mark_changed()
        links = ShareLink.objects.filter(Q(run__project=project) | Q(table__project=project))
        return public_links.revoke(links) if project.is_private and not was_private else 0


def archive(user: User, project: Project, is_archived: bool) -> None:
    permissions.require_manager(user, project, "archive")
    with write_lock():
        project.refresh_from_db()
        project.is_archived = is_archived
        save(project, user)


def pause(schedules: QuerySet[Schedule], by: User, because: str) -> None:
    for schedule in schedules.filter(paused_because=""):
        slots.halt(by, schedule, because)
