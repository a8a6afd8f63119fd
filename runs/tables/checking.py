"""Checking the sources of what a table shows. Each batch fetches its own pages, so a refresh
is checked against fresh ones."""

from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.conf import settings
from django.db.models import Q

from runs.core import permissions
from runs.core.lock import write_lock
from runs.evidence import budgets, checks
from runs.models import Batch, BatchKind, Cell, Check, Run, Table, User
from runs.tables import batches

RUNS_PER_SLICE = 20


@dataclass(frozen=True, slots=True)
class Estimate:
    items: list[tuple[int, str, list[str]]]
    """For each run: its id, its scope, and the pages that it adds."""

    @property
    def pages(self) -> int:
        return sum(len(urls) for *_, urls in self.items)

    @property
    def cost(self) -> Decimal:
        return settings.SELTZ_PAGE_PRICE * self.pages


def shown_runs(table: Table) -> Any:
    cells = Cell.objects.filter(column__table=table, column__is_hidden=False, row__removed_at=None)
    return cells.exclude(answer=None).values("answer__run")


def estimate(table: Table) -> Estimate:
    runs = Run.objects.filter(pk__in=shown_runs(table)).select_related("body").order_by("id")
    checked = set(Check.objects.filter(run__in=runs).values_list("run", flat=True))
    cited: dict[str, dict[int, list[str]]] = defaultdict(dict)
    for run in runs.iterator(200):
        cited[run.scope][run.id] = checks.pages_of(run)
    items = []
    for scope, by_run in cited.items():
        unfetched = set(checks.unfetched(scope, (url for urls in by_run.values() for url in urls)))
        for run_id, urls in by_run.items():
            new = [url for url in urls if url in unfetched]
            unfetched.difference_update(new)
            if new or run_id not in checked:
                items.append((run_id, scope, new))
    return Estimate(items)


def start(user: User, table: Table, wanted: Estimate) -> Batch:
    permissions.require_submitter(user)
    with write_lock():
        batches.require_unchanged(table)
        return batches.create(
            user, table, BatchKind.CHECK, wanted.cost, wanted.items, RUNS_PER_SLICE
        )


def take_in(batch: Batch, items: list[Any]) -> None:
    for run_id, scope, urls in items:
        wanted = checks.Estimate(scope, run_id, urls)
        checks.start_reserved(batch.owner, wanted)
        batch.reserved = max(batch.reserved - wanted.cost, Decimal(0))
    batch.save(update_fields=["reserved"])


def lower_budgets(table: Table) -> None:
    """Inside `write_lock`: batches under way follow a budget that was lowered or unticked."""
    own = {question.key: question.check_budget for question in table.questions.all()}
    reserving = Run.objects.filter(check_reserved__gt=0).values("batch")
    under_way = table.batches.filter(Q(to_announce=True) | Q(pk__in=reserving))
    for batch in under_way.select_related("schedule"):
        for key in map(int, batch.check_budgets):
            budget = (batch.schedule and batch.schedule.check_budget) or own[key]
            if budget < batch.check_budget(key):
                batch.check_budgets[str(key)] = str(budget)
                asked = batch.answers.filter(question_key=key).values("run")
                budgets.lower(batch.runs.filter(pk__in=asked), budget)
        batch.save(update_fields=["check_budgets"])


def under_way(table: Table) -> int:
    """How many of its runs are being checked."""
    asked = Check.objects.filter(asked_at__isnull=False)
    scopes = [batch.scope for batch in table.batches.only("id", "table")]
    of_its_list = asked.filter(run=table.source_id).count() if table.source_id else 0
    return asked.filter(scope__in=scopes).count() + of_its_list
