"""Making the runs that a table's rows wait for, never for more than their batch reserved."""

from collections import defaultdict

from django.db.models import Q

from runs import exactjson
from runs.core import cancel, lifecycle, submit
from runs.core.submit import RunRequest
from runs.models import Answer, Batch, BatchKind, Downtime, Row, Run, Status, Table
from runs.seltz.envelope import Envelope
from runs.seltz.request_matching import fingerprint, same_options
from runs.tables.questions import Filled, Filler, shareable

Key = tuple[int, str]
"""A question's key, and the digest of its filled text."""


def withdraw(removed: list[Row], table: Table) -> None:
    """Nothing more is bought for a removed row."""
    unsent = Run.objects.filter(answers__row__in=removed, status=Status.QUEUED, attempt=None)
    if removed and (ids := set(unsent.values_list("id", flat=True))):
        shared = Answer.objects.filter(run__in=ids, row__removed_at=None).values("run")
        cancel.cancel_all(Run.objects.filter(pk__in=ids).exclude(pk__in=shared), table.owner)


def send(
    table: Table, rows: list[tuple[Row, list[Answer], dict[int, str]]], fillers: dict[int, Filler]
) -> None:
    """A question that is made from another's answer waits until that one has ended."""
    ready: dict[int, list[tuple[Answer, Filled]]] = defaultdict(list)
    for row, answers, texts in rows:
        busy = {a.question_key for a in answers if a.is_waiting or (a.run and a.run.is_active)}
        for answer in answers:
            filler = fillers[answer.question_key]
            if answer.is_waiting and (row.removed_at or not filler.follows & busy):
                filled = Filled() if row.removed_at else filler.fill(texts)
                ready[answer.batch_id or 0].append((answer, filled))
    # What waits in a batch that was stopped is about to be dropped.
    for batch in table.batches.filter(pk__in=list(ready), stopped_at=None).select_related("owner"):
        _send_for(batch, ready[batch.pk], fillers)


def _send_for(batch: Batch, ready: list[tuple[Answer, Filled]], fillers: dict[int, Filler]) -> None:
    asks, project = dict[Key, RunRequest](), batch.table.current_project()
    for answer, filled in ready:
        question, answer.asked = fillers[answer.question_key].question, filled.digest
        if filled.text:
            budget = batch.check_budget(question.key)
            asked = filled.text, question.output_schema, question.effort
            ask = RunRequest(*asked, check_budget=budget, project=project)
            asks.setdefault((question.key, filled.digest), ask)
    run_ids, wanted = _imported(batch, asks) | _shared(batch, asks), {}
    for key, ask in asks.items():
        if key not in run_ids and ask.price <= batch.reserved:
            batch.reserved -= ask.price
            wanted[key] = ask
    downtime = Downtime.objects.filter(noticed_at__gt=batch.created_at).last()
    runs = submit.submit_reserved(batch.owner, [*wanted.values()], batch=batch, downtime=downtime)
    run_ids |= {key: run.id for key, run in zip(wanted, runs, strict=True)}
    answers = [answer for answer, _ in ready]
    for answer in answers:
        answer.run_id, answer.is_waiting = run_ids.get((answer.question_key, answer.asked)), False
    changed = ["run", "asked", "is_waiting"]
    Answer.objects.bulk_create(
        answers, update_conflicts=True, unique_fields=["id"], update_fields=changed
    )
    batch.save(update_fields=["reserved"])
    # Their cells say "queued", which is so only for those that have a new run.
    others = [a.row_id for a in answers if (a.question_key, a.asked) not in wanted]
    lifecycle.outdate_rows(Row.objects.filter(pk__in=others))


def _shared(batch: Batch, asks: dict[Key, RunRequest]) -> dict[Key, int]:
    own = batch.answers.exclude(run=None)
    earlier = shareable(batch.table) | own if batch.kind == BatchKind.ROWS else own
    found = earlier.filter(asked__in=[digest for _, digest in asks])
    return {(key, a): run for key, a, run in found.values_list("question_key", "asked", "run")}


def _imported(batch: Batch, asks: dict[Key, RunRequest]) -> dict[Key, int]:
    """If the disk was rolled back, the import has brought in what the batch had already sent."""
    keys = defaultdict(list)
    for key, ask in asks.items():
        keys[fingerprint(ask.query)].append(key)
    runs = Run.objects.filter(owner=None, id__gt=Run.id_at(batch.created_at), fingerprint__in=keys)
    found = {}
    for run in runs.filter(Q(project=None) | Q(project=batch.table.project)).select_related("body"):
        envelope = Envelope.read(exactjson.loads(run.body.envelope))
        for key in keys[run.fingerprint]:
            if same_options(envelope, asks[key].output_schema, asks[key].effort):
                found[key] = run.id
    if found:
        Run.objects.filter(pk__in=found.values()).update(project=batch.table.project)
    return found
