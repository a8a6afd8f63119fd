"""Moving and archiving work, many items at once."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import F, Q, QuerySet
from django.http import Http404, QueryDict
from django.utils import timezone

from runs.core import permissions
from runs.core.ids import parse_id
from runs.core.lock import mark_changed, write_lock
from runs.core.refusal import Refused
from runs.models import Answer, Batch, Project, Run, SavedQuestion, Schedule, ShareLink, Table, User
from runs.projects import changes
from runs.sharing import public_links
from runs.tables import catch_up

Item = Run | Table | SavedQuestion | Schedule
MAX_ITEMS = 500
VISIBLE: dict[str, Callable[[User], QuerySet[Any]]] = {
    "run": permissions.runs,
    "table": permissions.tables,
    "question": permissions.saved_questions,
    "schedule": permissions.schedules,
}


def chosen(user: User, given: QueryDict) -> list[Item]:
    items: list[Item] = []
    if sum(len(given.getlist(name)) for name in VISIBLE) > MAX_ITEMS:
        raise Refused(f"Choose at most {MAX_ITEMS} at a time.")
    for name, visible in VISIBLE.items():
        ids = set(map(parse_id, given.getlist(name)))
        found = visible(user).filter(pk__in=ids).select_related("owner", "project")
        if len(found) < len(ids):
            raise Http404
        items += found
    if not items:
        raise Refused("Nothing is selected.")
    return items


@dataclass(frozen=True, slots=True)
class Group:
    """Work that shows parts of other work, and so is always in one project with it."""

    runs: list[Run]
    """Without the answers of its tables."""
    tables: list[Table]
    questions: list[SavedQuestion]
    schedules: list[Schedule]

    @classmethod
    def around(cls, items: list[Item]) -> "Group":
        """A thread, a schedule with its runs, and a table with its schedule and its source."""
        runs, tables, schedules = (
            {item.pk for item in items if isinstance(item, kind)} for kind in (Run, Table, Schedule)
        )
        while True:
            size = len(runs) + len(tables) + len(schedules)
            _reach(runs, tables, schedules)
            if size == len(runs) + len(tables) + len(schedules):
                break
        whole = "owner", "project"
        return cls(
            list(Run.objects.filter(pk__in=runs, batch=None).select_related(*whole)),
            list(Table.objects.filter(pk__in=tables).select_related(*whole)),
            [item for item in items if isinstance(item, SavedQuestion)],
            list(
                Schedule.objects.filter(pk__in=schedules).select_related(*whole, "origin", "table")
            ),
        )

    @property
    def items(self) -> list[Item]:
        return [*self.tables, *self.schedules, *self.questions, *self.runs]

    def single_runs(self) -> QuerySet[Run]:
        """Those of no batch, among them the imported runs that its tables took as answers."""
        answers = Answer.objects.filter(
            row__table__in=self.tables, run__isnull=False, run__batch=None
        )
        ids = {*(run.pk for run in self.runs), *answers.values_list("run", flat=True).order_by()}
        return Run.objects.filter(pk__in=ids)

    def open_links(self) -> QuerySet[ShareLink]:
        of_tables = Q(table__in=self.tables) | Q(run__batch__table__in=self.tables)
        shared = of_tables | Q(run__in=self.single_runs())
        return ShareLink.objects.filter(shared, revoked_at=None, expires_at__gt=timezone.now())


def _reach(runs: set[int], tables: set[int], schedules: set[int]) -> None:
    """Add what is directly tied to any of these."""
    known = Run.objects.filter(pk__in=runs)
    in_thread, repeated = Q(thread__in=known.values("thread")), Q(schedule__in=schedules)
    of_rows = Run.objects.filter(batch__table__in=tables)
    tied_runs = [
        # A row's run may have a thread, a schedule or a table of its own.
        *of_rows.exclude(thread=None).values_list("id", flat=True),
        *Schedule.objects.filter(origin__batch__table__in=tables).values_list("origin", flat=True),
        *Table.objects.filter(source__batch__table__in=tables).values_list("source", flat=True),
        *Run.objects.filter(in_thread | repeated).values_list("id", flat=True),
        *Table.objects.filter(pk__in=tables).values_list("source", flat=True),
        *Schedule.objects.filter(pk__in=schedules).values_list("origin", flat=True),
    ]
    tied_tables = [
        *known.values_list("batch__table", flat=True),
        *Answer.objects.filter(run__in=runs).values_list("row__table", flat=True).distinct(),
        *Table.objects.filter(source__in=runs).values_list("id", flat=True),
        *Schedule.objects.filter(pk__in=schedules).values_list("table", flat=True),
    ]
    tied_schedules = [
        *known.values_list("schedule", flat=True),
        *Schedule.objects.filter(Q(origin__in=runs) | Q(table__in=tables)).values_list(
            "id", flat=True
        ),
    ]
    for ids, tied in ((runs, tied_runs), (tables, tied_tables), (schedules, tied_schedules)):
        ids.update(filter(None, tied))


def move(user: User, items: list[Item], project: Project | None) -> tuple[int, int]:
    """Returns how many items moved, and how many public links that revoked."""
    with write_lock():
        group, is_private = Group.around(items), bool(project and project.is_private)
        if project and project.is_archived:
            raise Refused(f"The project “{project}” is archived. Restore it first.")
        moving = [item for item in group.items if item.project != project]
        _require_own(user, items, "move")
        # A colleague's follow-up may go along, unless that changes who sees it.
        if is_private or any(item.project and item.project.is_private for item in moving):
            _require_own(user, moving, "move")
        entering = group.open_links().exclude(run__project=project).exclude(table__project=project)
        revoked = public_links.revoke(entering) if is_private else 0
        group.single_runs().update(project=project, revision=F("revision") + 1)
        _among(Table, group.tables).update(
            project=project, revision=F("revision") + 1, version=F("version") + 1
        )
        catch_up.begin(Batch.objects.filter(table__in=group.tables))
        _among(Schedule, group.schedules).update(project=project)
        _among(SavedQuestion, group.questions).update(project=project)
        mark_changed()
    return len(moving), revoked


def archive(user: User, items: list[Item], is_archived: bool) -> None:
    """Restoring leaves schedules paused, so that nothing is spent unasked."""
    _require_own(user, items, "archive" if is_archived else "restore")
    with write_lock():
        for kind in (Run, Table):
            _among(kind, items).update(is_archived=is_archived, revision=F("revision") + 1)
        tables = _among(Table, items)
        schedules = _among(Schedule, items) | Schedule.objects.filter(table__in=tables)
        for listed in (_among(SavedQuestion, items), schedules):
            listed.update(is_archived=is_archived)
        if is_archived:
            changes.pause(schedules, user, f"{user} archived it.")
        mark_changed()


def _among(kind: Any, items: Sequence[Item]) -> Any:
    return kind.objects.filter(pk__in=[item.pk for item in items if isinstance(item, kind)])


def _require_own(user: User, items: list[Item], verb: str) -> None:
    permissions.require_submitter(user)
    if other := next((item for item in items if not permissions.can_manage(user, item)), None):
        who = f"{other.owner} or an admin" if other.owner else "an admin"
        raise Refused(f"Nothing was done: only {who} can {verb} “{other}”.")
