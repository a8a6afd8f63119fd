"""Estimated spending, and the monthly limits on it. A queued run counts from its submission."""

from collections import defaultdict
from datetime import date, timedelta
from decimal import Decimal

from django.conf import settings
from django.db.models import F, QuerySet, Sum
from django.utils import timezone

from runs.core.refusal import Refused
from runs.models import Batch, Project, Run, StoredPage, Team, User


class OverLimit(Refused):
    pass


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


def total(paid_for: QuerySet[Run] | QuerySet[StoredPage]) -> Decimal:
    return paid_for.aggregate(sum=Sum("cost"))["sum"] or Decimal(0)


def spent(by: User | None) -> Decimal:
    """This month, by one person or by the whole team."""
    runs, pages = runs_in(this_month()), pages_in(this_month())
    if by:
        runs, pages = runs.filter(owner=by), pages.filter(asked_by=by)
    return total(runs) + total(pages) + reserved(by)


def reserved(by: User | None) -> Decimal:
    batches = Batch.objects.filter(reserved__gt=0, **({"owner": by} if by else {}))
    for_checks = sum(
        amount for owner, amount in reserved_for_checks().items() if not by or owner == by.pk
    )
    return (batches.aggregate(sum=Sum("reserved"))["sum"] or Decimal(0)) + for_checks


def reserved_for_checks() -> dict[int, Decimal]:
    """By the owner's id."""
    totals = defaultdict[int, Decimal](Decimal)
    # Grouped by status first, so that the database reads only the index of these runs.
    runs = Run.objects.filter(check_reserved__gt=0).values_list("status", "owner")
    for _, owner, amount in runs.annotate(Sum("check_reserved")):
        totals[owner] += amount
    return totals


def limit_of(user: User, team: Team) -> Decimal | None:
    return team.person_limit if user.monthly_limit is None else user.monthly_limit


def spent_on(project: Project) -> Decimal:
    """In all its time, with what is reserved."""
    runs = Run.objects.filter(project=project).aggregate(sum=Sum(F("cost") + F("check_reserved")))
    batches = Batch.objects.filter(table__project=project).aggregate(sum=Sum("reserved"))
    pages = total(StoredPage.objects.filter(run__project=project))
    return Decimal(runs["sum"] or 0) + Decimal(batches["sum"] or 0) + pages


def require_room(user: User, cost: Decimal, project: Project | None) -> None:
    """Binding only inside `write_lock`, where nobody else can spend meanwhile."""
    if project:
        _require_room_in(Project.objects.get(pk=project.pk), cost)
    team = Team.load()
    for whose, limit, by in (
        (f"{user}’s", limit_of(user, team), user),
        ("the team’s", team.team_limit, None),
    ):
        if limit is not None and cost > (left := max(limit - spent(by), Decimal(0))):
            raise OverLimit(
                f"This costs about ${cost:,.2f}, and ${left:,.2f} is left of {whose} monthly limit "
                f"of ${limit:,.2f}. Nothing was spent. An admin can raise the limit."
            )


def require_open(project: Project | None) -> None:
    if project and project.is_archived:
        raise OverLimit(
            f"The project “{project}” is archived, so nothing was spent. "
            f"{project.owner} or an admin can restore it."
        )


def _require_room_in(project: Project, cost: Decimal) -> None:
    require_open(project)
    if project.budget is not None and cost > (
        left := max(project.budget - spent_on(project), Decimal(0))
    ):
        raise OverLimit(
            f"This costs about ${cost:,.2f}, and ${left:,.2f} is left of the budget of "
            f"“{project}”. Nothing was spent. {project.owner} or an admin can raise it."
        )
