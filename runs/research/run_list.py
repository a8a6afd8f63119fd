"""Pages of the run list. A cursor is a run's id, so arrivals never shift a page."""

from dataclasses import dataclass
from datetime import date, timedelta, tzinfo

from django.db.models import Q, QuerySet

from runs.core import permissions
from runs.core.ids import parse_id
from runs.models import ACTIVE, CUT_OFF, Run, Status, User
from runs.search import index

PAGE_SIZE = 50
ELSEWHERE = "elsewhere"
STATUS_FILTERS = {
    "active": Q(status__in=ACTIVE),
    **{status: Q(status=status) for status in Status.values},
    "partial": Q(status=Status.COMPLETED, stop_reason__in=CUT_OFF),
}


@dataclass(frozen=True, slots=True)
class Filters:
    q: str = ""
    status: str = ""
    person: str = ""
    since: date | None = None
    until: date | None = None
    before: int | None = None


def page(user: User, filters: Filters) -> tuple[list[Run], int | None]:
    """The runs, newest first, and the cursor of the next page if there is one."""
    runs, ids = _narrowed(permissions.runs(user), filters), _ids(filters, user.zone)
    if filters.q:
        runs = Run.objects.filter(pk__in=index.newest_matches(runs, filters.q, PAGE_SIZE + 1, ids))
    else:
        runs = runs.filter(id__gte=ids.start, id__lt=ids.stop)
    found = list(runs.order_by("-id")[: PAGE_SIZE + 1])
    return found[:PAGE_SIZE], found[PAGE_SIZE - 1].id if len(found) > PAGE_SIZE else None


def people() -> dict[int, str]:
    return {user.pk: str(user) for user in User.objects.order_by("username")}


def _narrowed(runs: QuerySet[Run], filters: Filters) -> QuerySet[Run]:
    # A batch's rows would flood the list. They have their own page, and a search finds them.
    runs = runs if filters.q else runs.filter(batch=None)
    if filters.status:
        runs = runs.filter(STATUS_FILTERS[filters.status])
    if filters.person:
        runs = runs.filter(owner=parse_id(filters.person))  # ELSEWHERE is no id, and has no owner.
    return runs


def _ids(filters: Filters, zone: tzinfo) -> range:
    """Dates and the cursor are all bounds on the id."""
    stops = [index.ALL_IDS.stop, *([] if filters.before is None else [filters.before])]
    if filters.until and filters.until < date.max:
        stops.append(Run.first_id_on(filters.until + timedelta(days=1), zone))
    return range(Run.first_id_on(filters.since, zone) if filters.since else 0, min(stops))
