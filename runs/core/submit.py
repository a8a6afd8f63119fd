"""The one way in for anything that costs a run."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from django.db.models import Max
from django.utils import timezone

from runs.core import permissions, spending
from runs.core.lock import mark_changed, write_lock
from runs.models import Body, Project, Run, Schema, Status, Transition, User
from runs.search import documents
from runs.seltz.request_matching import fingerprint

MAX_QUERY = 20_000


@dataclass(frozen=True, slots=True)
class RunRequest:
    query: str
    output_schema: str = ""
    """The whole `response_format` object as JSON, or nothing."""
    effort: str = ""
    previous: Run | None = None
    title: str = ""
    check_budget: Decimal = Decimal(0)
    project: Project | None = None

    @property
    def price(self) -> Decimal:
        return spending.price(self.effort) + self.check_budget


def submission_key(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def submit(
    owner: User, ask: RunRequest, key: str | None = None, **fields: object
) -> tuple[Run, bool]:
    """Queue a run and say whether it is new. The same key always gives the same run."""
    with write_lock():
        if key and (earlier := Run.objects.filter(submission_key=key).first()):
            return earlier, False
        return submit_all(owner, [ask], submission_key=key, to_announce=True, **fields)[0], True


def submit_all(owner: User, asks: Sequence[RunRequest], **fields: object) -> list[Run]:
    permissions.require_submitter(owner)
    with write_lock():
        (project,) = {ask.project for ask in asks}
        spending.require_room(owner, sum((ask.price for ask in asks), Decimal(0)), project)
        return submit_reserved(owner, asks, **fields)


def submit_reserved(owner: User, asks: Sequence[RunRequest], **fields: object) -> list[Run]:
    """For money that a batch has set aside."""
    with write_lock():
        now = timezone.now()
        newest = Run.objects.aggregate(id=Max("id"))["id"] or 0
        runs = insert(asks, max(Run.id_at(now), newest + 1), owner=owner, **fields)
        Transition.objects.bulk_create(
            Transition(run=run, status=Status.QUEUED, at=now) for run in runs
        )
        mark_changed()
    return runs


def insert(asks: Sequence[RunRequest], first_id: int, **fields: object) -> list[Run]:
    runs = Run.objects.bulk_create(
        Run(
            id=run_id,
            title=Run.title_for(ask.title or ask.query),
            has_own_title=bool(ask.title),
            effort=ask.effort,
            has_schema=bool(ask.output_schema),
            cost=spending.price(ask.effort),
            check_budget=ask.check_budget,
            check_reserved=ask.check_budget,
            previous=ask.previous,
            project=ask.project,
            fingerprint=fingerprint(ask.query),
            **fields,
        )
        for run_id, ask in enumerate(asks, first_id)
    )
    schemas = {text: Schema.of(text) for text in {ask.output_schema for ask in asks}}
    bodies = Body.objects.bulk_create(
        Body(run=run, query=ask.query, schema=schemas[ask.output_schema])
        for run, ask in zip(runs, asks, strict=True)
    )
    documents.add_questions([(body.run, body.query) for body in bodies])
    return runs
