"""Checking the sources of what a table shows. Each batch fetches its own pages, so a refresh
is checked against fresh ones."""

from dataclasses import dataclass, replace
from decimal import Decimal

from django.conf import settings
from django.db.models import Exists, F, OuterRef, Q, QuerySet

from runs.core import permissions
from runs.core.lock import write_lock
from runs.evidence import budgets, checks
from runs.models import Answer, Batch, BatchKind, Cell, Check, Run, Slice, Table, User
from runs.models.prepared import prepared
from runs.tables import batches, catch_up

RUNS_AT_ONCE = 5


@dataclass(frozen=True, slots=True)
class Estimate:
    runs: list[int]
    pages: int
    """At most: one that several answers cite counts for each, and is fetched once."""

    @property
    def cost(self) -> Decimal:
        return settings.SELTZ_PAGE_PRICE * self.pages


def estimate(table: Table) -> Estimate:
    """From the worker's counts. Of the runs that it has yet to count, a few are counted here."""
    columns = list(table.columns.filter(is_hidden=False).values_list("id", flat=True))
    cells = Cell.objects.filter(row=OuterRef("row"), answer=OuterRef("id"))
    # As a sum, so that the database goes by the row, and stops at its first cell that fits.
    is_shown = Exists(cells.alias(place=F("column") + 0).filter(place__in=columns)[:1])
    shown = Answer.objects.filter(is_shown, row__table=table, row__removed_at=None)
    is_checked = Q(run__unread_pages=0) & Exists(Check.objects.filter(run=OuterRef("run")))
    listed = shown.filter(~is_checked, run__isnull=False).order_by("run_id")
    counts = dict(listed.values_list("run", "run__unread_pages"))
    uncounted = [pk for pk, count in counts.items() if count is None][:RUNS_AT_ONCE]
    for run in Run.objects.filter(pk__in=uncounted).select_related("body"):
        counts[run.id] = checks.count_unread(run)
    pages = (budgets.PAGES_OF_A_RUN if count is None else count for count in counts.values())
    return Estimate(list(counts), sum(pages))


def start(user: User, table: Table, wanted: Estimate) -> Batch:
    permissions.require_submitter(user)
    with write_lock():
        batches.require_unchanged(table)
        return batches.create(user, table, BatchKind.CHECK, wanted.cost, batches.pack(wanted.runs))


def slices() -> QuerySet[Slice]:
    return Slice.objects.filter(batch__kind=BatchKind.CHECK)


def take_in_next() -> bool:
    """Ask for the pages of a few runs, for no more than their batch has left of its quote."""
    if not (part := slices().select_related("batch__owner").order_by("number", "id").first()):
        return False
    found = [] if part.batch.stopped_at else _next_pages(part)  # Slow, so not under the lock.
    with write_lock():
        if not (now := slices().filter(pk=part.pk).first()) or now.items != part.items:
            return True  # Another worker came first.
        batch, wanted, done = now.batch, [], 0
        if batch.stopped_at:
            batch.slices.all().delete()
        else:
            for each, is_whole in found:
                urls = checks.untried(each.scope, each.urls, since=batch.created_at)
                paid = replace(each, urls=checks.affordable(urls, batch.reserved))
                wanted.append(paid)
                batch.reserved -= paid.cost
                done += is_whole or len(paid.urls) < len(urls)
            checks.start_reserved(part.batch.owner, wanted)
            batch.save(update_fields=["reserved"])
            if rest := part.items[done:]:
                Slice.objects.filter(pk=part.pk).update(packed=Slice.pack(rest))
            else:
                part.delete()
        Table.objects.filter(pk=batch.table_id).update(revision=F("revision") + 1)
    return True


def _next_pages(part: Slice) -> list[tuple[checks.Estimate, bool]]:
    """For its first runs: the pages that each adds, and whether those are all."""
    runs = Run.objects.filter(pk__in=part.items[:RUNS_AT_ONCE]).select_related("body")
    found, taken = list[tuple[checks.Estimate, bool]](), set[tuple[str, str]]()
    for run in runs.order_by("id"):
        urls = checks.untried(run.scope, checks.pages_of(run), since=part.batch.created_at)
        urls = [url for url in urls if (run.scope, url) not in taken]
        is_whole = len(urls) <= checks.PAGES_OF_A_STEP - len(taken)
        if is_whole or not found:
            some = urls[: checks.PAGES_OF_A_STEP]
            found.append((checks.Estimate(run.scope, run.id, some), is_whole))
            taken.update((run.scope, url) for url in some)
        if not is_whole:
            break
    return found


def lower_budgets(table: Table) -> None:
    """Inside `write_lock`: batches under way follow a budget that was lowered or unticked."""
    own = {question.key: question.check_budget for question in table.questions.all()}
    reserving = Run.objects.filter(check_reserved__gt=0).values("batch")
    under_way = table.batches.filter(Q(to_announce=True) | Q(pk__in=reserving))
    for batch in under_way.select_related("schedule"):
        for key in map(int, batch.check_budgets):
            budget = (batch.schedule and batch.schedule.check_budget) or own[key]
            batch.check_budgets[str(key)] = str(min(budget, batch.check_budget(key)))
        batch.save(update_fields=["check_budgets"])
    catch_up.begin(under_way)


_any_under_way = prepared(
    lambda: Check.objects.filter(asked_at__isnull=False).values_list("run")[:1]
)


def under_way(table: Table) -> int:
    """How many of its runs are being checked."""
    if not _any_under_way():
        return 0
    asked = Check.objects.filter(asked_at__isnull=False)
    scopes = [batch.scope for batch in table.batches.only("id", "table")]
    of_its_list = asked.filter(run=table.source_id).count() if table.source_id else 0
    return asked.filter(scope__in=scopes).count() + of_its_list
