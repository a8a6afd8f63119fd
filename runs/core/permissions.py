"""Who may see and do what. Whatever a request names by its id is looked up here."""

from typing import Any, TypeVar

from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from django.shortcuts import get_object_or_404

from runs.core.ids import parse_id
from runs.models import (
    Batch,
    Role,
    Run,
    SavedQuestion,
    Schedule,
    ShareLink,
    Status,
    StoredPage,
    Table,
    Team,
    User,
)

Owned = Run | Table | Batch | SavedQuestion | Schedule
M = TypeVar("M", bound=Model)


def runs(user: User) -> QuerySet[Run]:
    """Everyone on the team may read all of the team's work."""
    return Run.objects.all()


def tables(user: User) -> QuerySet[Table]:
    return Table.objects.select_related("owner")


def batches(user: User) -> QuerySet[Batch]:
    return Batch.objects.select_related("owner", "table")


def saved_questions(user: User) -> QuerySet[SavedQuestion]:
    return SavedQuestion.objects.select_related("owner")


def schedules(user: User) -> QuerySet[Schedule]:
    return Schedule.objects.select_related("origin", "table", "owner")


def stored_pages(user: User) -> QuerySet[StoredPage]:
    return StoredPage.objects.all()


def find(visible: QuerySet[M], given_id: int | str, **conditions: Any) -> M:
    """One of the sets above by its id, or a 404."""
    return get_object_or_404(visible, pk=parse_id(str(given_id)), **conditions)


def find_run(user: User, run_id: int | str, **conditions: Any) -> Run:
    return find(
        runs(user).select_related("owner", "body__schema", "source_check"), run_id, **conditions
    )


def public_link(token: str) -> ShareLink | None:
    """The one way to a run or table without signing in."""
    link = ShareLink.objects.filter(token=token).select_related("run__body", "table").first()
    return link if link and link.state == "open" and Team.load().public_links else None


def can_submit(user: User) -> bool:
    """To spend money, and to review."""
    return user.is_active and user.role != Role.VIEWER


def can_manage(user: User, work: Owned) -> bool:
    """To cancel, publish, edit or delete it. A table has one schedule, which goes with it."""
    if isinstance(work, Schedule) and work.table:
        work = work.table
    return can_submit(user) and (user.is_admin or work.owner_id == user.pk)


def can_replace(user: User, run: Run) -> bool:
    """With an edited copy. Only while it surely has not started, or both would be paid for."""
    return run.owner_id == user.pk and run.status == Status.QUEUED and not hasattr(run, "attempt")


def can_settle(user: User) -> bool:
    """To decide what becomes of a create that no listing can settle."""
    return user.is_admin


def non_submitters() -> list[User]:
    return [user for user in User.objects.all() if not can_submit(user)]


def admins() -> list[User]:
    return list(User.objects.filter(role=Role.ADMIN, is_active=True))


def require_settler(user: User) -> None:
    if not can_settle(user):
        raise PermissionDenied("Only an admin can decide that.")


def require_submitter(user: User) -> None:
    if not can_submit(user):
        raise PermissionDenied(
            f"{user} may not start runs, check sources or review. An admin can change that."
        )


def require_manager(user: User, work: Owned, verb: str) -> None:
    if not can_manage(user, work):
        raise PermissionDenied(
            f"Only its owner, or an admin, can {verb} this {work._meta.verbose_name}."
        )
