"""Pages of the run list and of a search. A cursor is a run's id, so arrivals never shift a page."""

from dataclasses import dataclass, field, replace
from datetime import date, timedelta, tzinfo
from functools import lru_cache
from typing import TypeVar
from urllib.parse import urlencode

from django.db.models import Q, QuerySet
from django.urls import reverse
from markupsafe import Markup

from runs.core import permissions
from runs.core.ids import parse_id
from runs.models import ACTIVE, CUT_OFF, Project, Run, Status, Table, User
from runs.models.prepared import prepared
from runs.research import indexing
from runs.search import index, query, snippets
from runs.search.engines import ALL_IDS, Search

PAGE_SIZE = 50
TABLES_ABOVE_RUNS = 5
ELSEWHERE = "elsewhere"
NO_PROJECT = "none"
STATUS_FILTERS = {
    "active": Q(status__in=ACTIVE),
    **{status: Q(status=status) for status in Status.values},
    "completed": Q(status=Status.COMPLETED) & ~Q(stop_reason__in=CUT_OFF),
    "partial": Q(status=Status.COMPLETED, stop_reason__in=CUT_OFF),
}
# Loading a run's other columns would take as long as drawing its row.
SHOWN = (
    *("title", "owner", "project", "is_archived", "has_schema"),
    *("status", "stop_reason", "held_because", "cancel_asked_at"),
)
W = TypeVar("W", Run, Table)


@dataclass(frozen=True, slots=True)
class Filters:
    q: str = ""
    status: str = ""
    person: str = ""
    project: str = ""
    archived: bool = False
    since: date | None = None
    until: date | None = None
    table: int | None = None
    """Only this table's runs."""
    before: int | None = None
    after: int | None = None
    tables_before: int | None = None
    """A search's further tables, which have pages of their own."""

    @property
    def kind(self) -> "Filters":
        """Without the words, dates and cursors, which are no part of a query's SQL."""
        undated = replace(self, since=None, until=None, before=None, after=None, tables_before=None)
        return replace(undated, q=self.q and "any words")


@dataclass(frozen=True, slots=True)
class FoundTable:
    table: Table
    match: index.TableMatch
    url: str


@dataclass
class Page:
    runs: list[Run] = field(default_factory=list)
    tables: list[FoundTable] = field(default_factory=list)
    snippets: dict[int, Markup] = field(default_factory=dict)
    """By the id of a run, or of a table's matching document."""
    older: int | None = None
    newer: int | None = None
    older_tables: int | None = None
    is_complete: bool = True
    """False while an upgrade is still indexing."""


def page(user: User, filters: Filters, projects: dict[int, Project]) -> Page:
    """Newest first. `projects` are those that the person may see."""
    closed = tuple(pk for pk, project in projects.items() if project.is_archived)
    if not filters.q:
        return _runs(user, filters, closed)
    is_complete = indexing.catch_up()
    found = Page() if filters.tables_before else _runs(user, filters, closed)
    if filters.table is None and found.newer is None and filters.before is None:
        size = PAGE_SIZE if filters.tables_before else TABLES_ABOVE_RUNS
        tables = _tables(user, filters, closed, size + 1)
        found.tables = tables[:size]
        found.older_tables = tables[size - 1].table.pk if len(tables) > size else None
    shown = [*(run.id for run in found.runs), *(each.match.document_id for each in found.tables)]
    found.snippets, found.is_complete = snippets.of(shown, query.parse(filters.q)), is_complete
    return found


def people() -> dict[int, str]:
    return {user.pk: str(user) for user in _people()}


def projects_of(user: User) -> dict[int, Project]:
    return {project.pk: project for project in _projects(user)}


@prepared
def _people() -> QuerySet[User]:
    return User.objects.order_by("username").only("username", "first_name", "last_name")


@permissions.prepared_for
def _projects(user: User) -> QuerySet[Project]:
    return permissions.projects(user).only("name", "is_archived")


@permissions.prepared_for
def _table_ids(user: User) -> QuerySet[Table, tuple[int]]:
    return permissions.tables(user).order_by("-id").values_list("id")


def _wanted(user: User, filters: Filters, closed: tuple[int, ...]) -> QuerySet[Run]:
    """Only to be narrowed further, because it is kept for later requests."""
    return _kept(permissions.hidden_work(user), user, filters.kind, closed)


@lru_cache(32)
def _kept(_hidden: object, user: User, filters: Filters, closed: tuple[int, ...]) -> QuerySet[Run]:
    runs = _narrowed(permissions.runs(user), filters, closed)
    return runs.filter(STATUS_FILTERS[filters.status]) if filters.status else runs


def _runs(user: User, filters: Filters, closed: tuple[int, ...]) -> Page:
    is_back = filters.after is not None
    found = _nearest(user, filters, closed, _ids(filters, user.zone))
    is_more, found = len(found) > PAGE_SIZE, found[:PAGE_SIZE]
    if is_back and not is_more:  # At the top, the page is a full one.
        return _runs(user, replace(filters, after=None), closed)
    found = found[::-1] if is_back else found
    return Page(
        found,
        older=found[-1].id if is_more else None,
        newer=found[0].id if found and (is_back or filters.before is not None) else None,
    )


def _nearest(user: User, filters: Filters, closed: tuple[int, ...], ids: range) -> list[Run]:
    """A page and one more, from the cursor on."""
    is_back = filters.after is not None
    if not filters.q:
        return _listed(user, filters.kind, closed, is_back, first=ids.start, last=ids.stop - 1)
    search = _wanted(user, filters, closed), query.parse(filters.q), PAGE_SIZE + 1, ids, is_back
    table = filters.table
    matches = index.runs(*search) if table is None else index.runs_of_tables([table], *search)
    found = _with_ids(ids=matches) if matches else []
    return sorted(found, key=lambda run: run.id, reverse=not is_back)


@permissions.prepared_for
def _listed(
    user: User, filters: Filters, closed: tuple[int, ...], is_back: bool, first: int, last: int
) -> QuerySet[Run]:
    runs = _wanted(user, filters, closed).filter(id__gte=first, id__lte=last).only(*SHOWN)
    # A table's runs would flood the list.
    runs = runs.filter(batch__table=filters.table) if filters.table else runs.filter(batch=None)
    return runs.order_by("id" if is_back else "-id")[: PAGE_SIZE + 1]


@prepared
def _with_ids(ids: list[int]) -> QuerySet[Run]:
    return Run.objects.only(*SHOWN).filter(pk__in=ids)


def _tables(user: User, filters: Filters, closed: tuple[int, ...], limit: int) -> list[FoundTable]:
    """Each once, however many of its rows match, and leading to those."""
    before = filters.tables_before or ALL_IDS.stop
    if not (every := [pk for (pk,) in _table_ids(user) if pk < before]):
        return []
    ids, own = _ids(replace(filters, after=None), user.zone), every
    if filters.status:  # Only a run has one.
        own = []
    elif filters.person or filters.project or filters.archived or ids != ALL_IDS:
        visible = permissions.tables(user).filter(pk__lt=before).order_by("-id")
        narrowed = _narrowed(visible, filters, closed).values_list("id", "created_at")
        own = [pk for pk, created_at in narrowed if Run.id_at(created_at) in ids]
    search = Search(query.parse(filters.q), _wanted(user, filters, closed), ids)
    matches = index.tables(own, every, search, limit)
    ids_found = [match.table_id for match in matches]
    tables = {table.pk: table for table in _tables_with(ids=ids_found)} if matches else {}
    return [FoundTable(tables[m.table_id], m, _address(m, filters)) for m in matches]


@prepared
def _tables_with(ids: list[int]) -> QuerySet[Table]:
    return Table.objects.filter(pk__in=ids)


def _address(match: index.TableMatch, filters: Filters) -> str:
    if match.is_in_runs:
        kept = ("q", "status", "person", "project", "archived", "since", "until")
        asked = {name: value for name in kept if (value := getattr(filters, name))}
        return f"{reverse('run_list')}?{urlencode(asked | {'table': match.table_id})}"
    rows = {"q": filters.q} if match.is_in_rows else None
    return reverse("table", args=[match.table_id], query=rows)


def _narrowed(work: QuerySet[W], filters: Filters, closed: tuple[int, ...]) -> QuerySet[W]:
    """`closed` are the archived projects."""
    if filters.person:
        work = work.filter(owner=parse_id(filters.person))  # ELSEWHERE is no id, and has no owner.
    if filters.project:
        work = work.filter(project=parse_id(filters.project))  # Nor is NO_PROJECT.
    if filters.archived:
        return work.filter(Q(is_archived=True) | Q(project__in=closed))
    if filters.q or filters.table:
        return work
    work = work.filter(is_archived=False)
    return work.exclude(project__in=closed) if closed and not filters.project else work


def _ids(filters: Filters, zone: tzinfo) -> range:
    """Dates and the cursor are all bounds on the id."""
    starts = [0, *([] if filters.after is None else [filters.after + 1])]
    stops = [ALL_IDS.stop, *([] if filters.before is None else [filters.before])]
    if filters.since:
        starts.append(Run.first_id_on(filters.since, zone))
    if filters.until and filters.until < date.max:
        stops.append(Run.first_id_on(filters.until + timedelta(days=1), zone))
    return range(max(starts), min(stops))
