"""Who may see and do what. Whatever a request names by its id is looked up here."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from django.core.exceptions import PermissionDenied
from django.db.models import Model, Q, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from runs.core.ids import parse_id
from runs.models import (
    Batch,
    Notification,
    Project,
    ReviewRequest,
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
from runs.models.prepared import prepared

Owned = Run | Table | Batch | SavedQuestion | Schedule | Project
M = TypeVar("M", bound=Model)
R = TypeVar("R")


def hidden_projects(user: User) -> tuple[int, ...]:
    """The ids of those whose work does not exist for this person. Read once for each request."""
    if user.hidden_projects is None:
        found = [] if user.is_admin else _private_without(user_id=user.pk or 0)
        user.hidden_projects = tuple(project_id for (project_id,) in found)
    return user.hidden_projects


@prepared
def _private_without(user_id: int) -> QuerySet[Project, tuple[int]]:
    private = Project.objects.filter(is_private=True).exclude(members=user_id)
    return private.order_by("id").values_list("id")


def hidden_batches(user: User) -> tuple[int, ...]:
    """The ids of those that have just moved into a hidden project, ahead of some of their runs."""
    if user.hidden_batches is None:
        found = _lagging_in(hidden) if (hidden := hidden_projects(user)) else []
        user.hidden_batches = tuple(batch_id for (batch_id,) in found)
    return user.hidden_batches


@prepared
def _lagging_in(project_ids: tuple[int, ...]) -> QuerySet[Batch, tuple[int]]:
    lagging = Batch.objects.filter(has_lagging_runs=True, table__project__in=project_ids)
    return lagging.values_list("id")


def hidden_work(user: User) -> Hashable:
    """All that `visible` depends on, to key whatever is kept between requests."""
    return hidden_projects(user), hidden_batches(user)


def prepared_for(make: Callable[..., QuerySet[Any, R]]) -> Callable[..., list[R]]:
    """`prepared`, for a query whose first argument is a person. It is kept apart for each set of
    hidden work, and must depend on nothing else about them."""
    fetch = prepared(lambda hidden, user, *arguments, **given: make(user, *arguments, **given))
    return lambda user, *arguments, **given: fetch(hidden_work(user), user, *arguments, **given)


def visible(user: User, among: QuerySet[M], project: str = "project") -> QuerySet[M]:
    """`project` is the path from their model to its project."""
    if not (hidden := hidden_projects(user)):
        return among
    is_of_run = project == ("project" if among.model is Run else "run__project")
    if is_of_run and (moving := hidden_batches(user)):
        among = among.exclude(**{f"{project.removesuffix('project')}batch__in": moving})
    return among.exclude(**{f"{project}__in": hidden})


def projects(user: User) -> QuerySet[Project]:
    return visible(user, Project.objects.all(), "pk")


def runs(user: User) -> QuerySet[Run]:
    return visible(user, Run.objects.all())


def tables(user: User) -> QuerySet[Table]:
    return visible(user, Table.objects.select_related("owner", "project"))


def batches(user: User) -> QuerySet[Batch]:
    return visible(user, Batch.objects.select_related("owner", "table"), "table__project")


def saved_questions(user: User) -> QuerySet[SavedQuestion]:
    return visible(user, SavedQuestion.objects.select_related("owner", "project"))


def schedules(user: User) -> QuerySet[Schedule]:
    return visible(user, Schedule.objects.select_related("origin", "table", "owner", "project"))


def stored_pages(user: User) -> QuerySet[StoredPage]:
    return visible(user, StoredPage.objects.all(), "run__project")


def notifications(user: User) -> QuerySet[Notification]:
    """Those of work that has since been hidden from them are left out."""
    return visible(user, visible(user, user.notifications.all(), "run__project"), "table__project")


def review_requests(user: User) -> QuerySet[ReviewRequest]:
    """Those that they made or were sent."""
    own = ReviewRequest.objects.filter(Q(asked_by=user) | Q(reviewer=user))
    return visible(user, visible(user, own, "run__project"), "table__project")


def readers(project: Project | None) -> QuerySet[User]:
    """Everyone who may see its work, as things stand now."""
    people = User.objects.filter(is_active=True)
    if project is None or not project.is_private:
        return people
    return people.filter(Q(role=Role.ADMIN) | Q(pk__in=project.members.values("id")))


def can_read(user: User, project: Project | None) -> bool:
    return not (project and project.is_private) or readers(project).filter(pk=user.pk).exists()


def find(among: QuerySet[M], given_id: int | str, **conditions: Any) -> M:
    """One of the sets above by its id, or a 404."""
    return get_object_or_404(among, pk=parse_id(str(given_id)), **conditions)


def find_run(user: User, run_id: int | str, **conditions: Any) -> Run:
    if conditions:
        return find(_whole_runs(user), run_id, **conditions)
    return _only(_run_by_id(user, pk=parse_id(str(run_id)) or 0))


def find_table(user: User, table_id: int) -> Table:
    return _only(_table_by_id(user, pk=table_id))


def _whole_runs(user: User) -> QuerySet[Run]:
    return runs(user).select_related("owner", "project", "body__schema", "source_check")


# An open page asks for its run or table every second.
_run_by_id = prepared_for(lambda user, pk: _whole_runs(user).filter(pk=pk))
_table_by_id = prepared_for(lambda user, pk: tables(user).filter(pk=pk))


def _only(found: list[M]) -> M:
    if not found:
        raise Http404
    return found[0]


def find_project(user: User, given: str) -> Project:
    """By its id or its name, as a script gives it. Raises LookupError, saying what is wrong."""
    by_id = projects(user).filter(pk=parse_id(given) or 0)
    found = list(by_id or projects(user).filter(name__iexact=given.strip()))
    if len(found) != 1:
        how_many = "More than one project is" if found else "No project is"
        raise LookupError(f"{how_many} called “{given}”. Give the id from its page’s address.")
    return found[0]


def public_link(token: str) -> ShareLink | None:
    """The one way to a run or table without signing in."""
    link = ShareLink.objects.filter(token=token).select_related("run__body", "table").first()
    if not (link and link.state == "open" and Team.load().public_links):
        return None
    # Or else whoever is removed from a private project could go on reading through their link.
    work = link.run or link.table
    return link if work and can_read(link.created_by, work.project) else None


def can_submit(user: User) -> bool:
    """To spend money, and to review."""
    return user.is_active and user.role != Role.VIEWER


def can_work_in(user: User, project: Project | None) -> bool:
    """For the worker, before it spends in someone's name."""
    return can_submit(user) and can_read(user, project)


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


def accounts(user: User) -> QuerySet[User]:
    """Those for which they may make a one-time link."""
    return User.objects.all() if user.is_admin else User.objects.none()


def non_submitters() -> list[User]:
    return [user for user in User.objects.all() if not can_submit(user)]


def admins() -> list[User]:
    return list(User.objects.filter(role=Role.ADMIN, is_active=True))


def require_admin(user: User, verb: str) -> None:
    if not user.is_admin:
        raise PermissionDenied(f"Only an admin can {verb}.")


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
