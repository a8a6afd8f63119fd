"""Estimated spending, and the monthly limits on it. A queued run counts from its submission."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal

from django.conf import settings
from django.db.models import Max, QuerySet, Subquery, Sum
from django.utils import timezone

from runs.core import lock
from runs.core.refusal import Refused
from runs.models import Batch, Project, Run, StoredPage, Team, User

Payer = User | Project | None
"""Whose spending a limit counts. None is the whole team."""
Bought = QuerySet[Run] | QuerySet[StoredPage]


class OverLimit(Refused):
    pass


@dataclass(frozen=True, slots=True)
class Subtotal:
    """The cost of some runs or pages, as it stood when the newest of their kind was `last_id`."""

    rows: Bought
    amount: Decimal
    last_id: int | None

    @classmethod
    def of(cls, rows: Bought) -> "Subtotal":
        # In one statement, so that both are of the same moment.
        newest = Subquery(rows.model.objects.order_by("-id").values("id")[:1])
        found = rows.aggregate(amount=Sum("cost", default=0), last_id=Max(newest))
        return cls(rows, found["amount"], found["last_id"])

    def now(self) -> Decimal:
        """With what has been bought since, which always has a higher id."""
        if self.last_id is None:
            return total(self.rows)
        newer = self.rows.model.objects.filter(pk__gt=self.last_id).values_list("id", flat=True)
        return self.amount + total(self.rows.filter(pk__in=list(newer)))


def price(effort: str) -> Decimal:
    return settings.SELTZ_PRICES.get(effort, settings.SELTZ_DEFAULT_PRICE)


def this_month() -> date:
    return timezone.localdate().replace(day=1)


def next_month(month: date) -> date:
    return (month + timedelta(days=31)).replace(day=1)


def runs_in(month: date) -> QuerySet[Run]:
    return Run.objects.filter(
        id__gte=Run.first_id_on(month), id__lt=Run.first_id_on(next_month(month))
    )


def pages_in(month: date) -> QuerySet[StoredPage]:
    start, end = (Run.time_of(Run.first_id_on(day)) for day in (month, next_month(month)))
    return StoredPage.objects.filter(asked_at__gte=start, asked_at__lt=end)


def total(paid_for: Bought) -> Decimal:
    return paid_for.aggregate(sum=Sum("cost"))["sum"] or Decimal(0)


def spent(by: User | None) -> Decimal:
    """This month, by one person or by the whole team."""
    return sum(map(total, _bought(by)), reserved(by))


def spent_on(project: Project) -> Decimal:
    return spent_on_each([project])[project.pk]


def spent_on_each(projects: list[Project]) -> dict[int, Decimal]:
    """By their ids: in all their time, with what is reserved."""
    totals = _reserved_for_checks("project")
    for rows, project, amount in (
        (Run.objects.all(), "project", "cost"),
        (StoredPage.objects.all(), "run__project", "cost"),
        (Batch.objects.all(), "table__project", "reserved"),
    ):
        theirs = rows.filter(**{f"{project}__in": projects}).values_list(project)
        for project_id, subtotal in theirs.annotate(Sum(amount)):
            totals[project_id] += subtotal
    return totals


def _bought(payer: Payer) -> tuple[Bought, ...]:
    if isinstance(payer, Project):
        return Run.objects.filter(project=payer), StoredPage.objects.filter(run__project=payer)
    runs, pages = runs_in(this_month()), pages_in(this_month())
    return (runs.filter(owner=payer), pages.filter(asked_by=payer)) if payer else (runs, pages)


def reserved(payer: Payer) -> Decimal:
    batches, by = Batch.objects.filter(reserved__gt=0), "owner"
    if isinstance(payer, Project):
        batches, by = batches.filter(table__project=payer), "project"
    elif payer:
        batches = batches.filter(owner=payer)
    totals = _reserved_for_checks(by)
    for_checks = totals[payer.pk] if payer else sum(totals.values())
    return (batches.aggregate(sum=Sum("reserved"))["sum"] or Decimal(0)) + for_checks


def _reserved_for_checks(by: str) -> dict[int, Decimal]:
    """By the id of the owner or the project."""
    totals = defaultdict[int, Decimal](Decimal)
    # Grouped by status first, so that the database reads only the index of these runs.
    runs = Run.objects.filter(check_reserved__gt=0).values_list("status", by)
    for _, key, amount in runs.annotate(Sum("check_reserved")):
        totals[key] += amount
    return totals


def limit_of(user: User, team: Team) -> Decimal | None:
    return team.person_limit if user.monthly_limit is None else user.monthly_limit


def read_ahead(user: User, project: Project | None) -> None:
    """Just before taking the write lock to spend. A busy month takes long to add up, and after
    this the next `require_room` adds only what has been bought since."""
    if not lock.is_held():
        limits = _limits(user, project)
        user.subtotals = {payer: list(map(Subtotal.of, _bought(payer))) for payer in limits}


def require_room(user: User, cost: Decimal, project: Project | None) -> None:
    """Binding only inside `write_lock`, where nobody else can spend meanwhile."""
    project = project and Project.objects.get(pk=project.pk)
    ahead, user.subtotals = user.subtotals or {}, None
    require_open(project)
    for payer, limit in _limits(user, project).items():
        if payer in ahead:
            bought = [subtotal.now() for subtotal in ahead[payer]]
        else:
            bought = [total(rows) for rows in _bought(payer)]
        if cost > (left := max(limit - sum(bought) - reserved(payer), Decimal(0))):
            raise OverLimit(
                f"This costs about ${cost:,.2f}, and ${left:,.2f} is left of {_told(payer, limit)}"
            )


def _limits(user: User, project: Project | None) -> dict[Payer, Decimal]:
    team = Team.load()
    limits: dict[Payer, Decimal | None] = {project: project.budget} if project else {}
    limits |= {user: limit_of(user, team), None: team.team_limit}
    return {payer: limit for payer, limit in limits.items() if limit is not None}


def _told(payer: Payer, limit: Decimal) -> str:
    """Which limit it is, and who can raise it."""
    if isinstance(payer, Project):
        return (
            f"the budget of “{payer}”. Nothing was spent. {payer.owner} or an admin can raise it."
        )
    return (
        f"{payer or 'the team'}’s monthly limit of ${limit:,.2f}. Nothing was spent. "
        "An admin can raise the limit."
    )


def require_open(project: Project | None) -> None:
    if project and project.is_archived:
        raise OverLimit(
            f"The project “{project}” is archived, so nothing was spent. "
            f"{project.owner} or an admin can restore it."
        )
