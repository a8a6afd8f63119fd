"""Pages of the run list. A cursor is a run's id, so arrivals never shift a page."""

from dataclasses import dataclass
from datetime import date, timedelta

from django.db.models import Q, QuerySet

from runs.models import ACTIVE, CUT_OFF, Run, Status
from runs.services import search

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


def page(filters: Filters) -> tuple[list[Run], int | None]:
    """The runs, newest first, and the cursor of the next page if there is one."""
    runs, ids = _narrowed(filters), _ids(filters)
    if filters.q:
        runs = Run.objects.filter(pk__in=search.newest_matches(runs, filters.q, PAGE_SIZE + 1, ids))
    else:
        runs = runs.filter(id__gte=ids.start, id__lt=ids.stop)
    found = list(runs.order_by("-id")[: PAGE_SIZE + 1])
    return found[:PAGE_SIZE], found[PAGE_SIZE - 1].id if len(found) > PAGE_SIZE else None


def _narrowed(filters: Filters) -> QuerySet[Run]:
    # A batch's rows would flood the list. They have their own page, and a search finds them.
    runs = Run.objects.all() if filters.q else Run.objects.filter(batch=None)
    if filters.status:
        runs = runs.filter(STATUS_FILTERS[filters.status])
    if filters.person:
        runs = runs.filter(owner=None if filters.person == ELSEWHERE else int(filters.person))
    return runs


def _ids(filters: Filters) -> range:
    """Dates and the cursor are all bounds on the id."""
    stops = [search.ALL_IDS.stop if filters.before is None else filters.before]
    if filters.until and filters.until < date.max:
        stops.append(Run.first_id_on(filters.until + timedelta(days=1)))
    return range(Run.first_id_on(filters.since) if filters.since else 0, min(stops))
