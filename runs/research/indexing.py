"""Building the search documents that are outdated. All reading and parsing is outside the lock."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterator

from django.db import transaction
from django.db.models import QuerySet
from markdown_it.token import Token

from runs.core.lock import mark_changed, write_lock
from runs.evidence import current, reviews
from runs.evidence.assessment import Assessments
from runs.models import Cell, OutdatedDocument, Run, SearchDocument, Table, Urgency
from runs.models.prepared import prepared
from runs.results import claims, fields, links, report
from runs.search import documents, words
from runs.seltz.envelope import Output

log = logging.getLogger(__name__)

SLICE = 40
CHARACTERS_PER_WRITE = 60_000
WHILE_SEARCHING = 5
_BEFORE_FOOTNOTE = re.compile(r" (?=[.,;](?:\s|\Z))")  # The space that one leaves behind.


def due() -> QuerySet[OutdatedDocument]:
    return OutdatedDocument.objects.order_by("urgency", "-id")


@prepared
def _most_urgent() -> QuerySet[OutdatedDocument]:
    return due()[:WHILE_SEARCHING]


def step() -> bool:
    _build(queued := list(due()[:SLICE]))
    is_more = due().exists()
    # Open pages need not be sent again for every slice of an upgrade.
    if queued and (queued[0].urgency != Urgency.UPGRADE or not is_more):
        with write_lock():
            mark_changed()
    return is_more


def catch_up() -> bool:
    """Before a search, so that it finds what was just corrected. False during an upgrade."""
    if not (queued := _most_urgent()):
        return True
    _build([entry for entry in queued if entry.urgency == Urgency.AWAITED])
    return not due().filter(urgency=Urgency.UPGRADE).exists()


def _build(queued: list[OutdatedDocument]) -> None:
    stamps = {entry.id: entry.stamp for entry in queued}
    stored = dict(SearchDocument.objects.filter(pk__in=stamps).values_list("id", "text"))
    left, built, size = dict(stamps), list[SearchDocument](), 0
    for document in _documents(list(stamps)):
        built.append(document)
        size += len(document.text)
        if size > CHARACTERS_PER_WRITE:
            _write({each.id: left.pop(each.id) for each in built}, built, stored)
            built, size = [], 0
    if left:
        _write(left, built, stored)


@transaction.atomic
def _write(stamps: dict[int, int], built: list[SearchDocument], stored: dict[int, str]) -> None:
    """What was queued again meanwhile stays queued. On PostgreSQL no other writer is held up."""
    held = OutdatedDocument.objects.filter(pk__in=stamps).select_for_update(skip_locked=True)
    done = {pk for pk, stamp in held.values_list("id", "stamp") if stamps[pk] == stamp}
    documents.store(d for d in built if d.id in done and d.text != stored.get(d.id))
    SearchDocument.objects.filter(pk__in=done - {document.id for document in built}).delete()
    OutdatedDocument.objects.filter(pk__in=done).delete()


def _documents(ids: list[int]) -> Iterator[SearchDocument]:
    """There is none for a row that has been removed."""
    runs = Run.objects.filter(pk__in=[pk for pk in ids if pk < documents.TABLES])
    for run in runs.select_related("body", "batch", "source_check").prefetch_related("reviews__by"):
        yield _of_run(run)
    table_ids = [pk - documents.TABLES for pk in ids if documents.TABLES <= pk < documents.ROWS]
    for table in Table.objects.filter(pk__in=table_ids).prefetch_related("questions"):
        texts = [
            *(documents.line(question.template) for question in table.questions.all()),
            table.name,
        ]
        yield documents.make(documents.TABLES + table.pk, documents.TABLES_SECTION, texts)
    yield from _of_rows([pk - documents.ROWS for pk in ids if pk >= documents.ROWS])


def _of_run(run: Run) -> SearchDocument:
    question = documents.question_of(run, run.body.query)
    try:
        texts, hosts = _result(run.body.output, reviews.assessments_of(run))
    except Exception:  # One odd result must not hold up the queue.
        log.exception("Run %s is indexed without its result", run.id)
        texts, hosts = [], []
    return documents.of_run(run, [*texts, *question, *hosts])


def _result(output: Output, assessments: Assessments) -> tuple[list[str], list[str]]:
    """Its report and values as they stand now, and the hosts of their sources."""
    tokens, wrong = report.parse(output.text, output.urls), dict[str, fields.Value]()
    listed = list[claims.Claim]()
    if any(claims.is_claim(key) and found.is_wrong for key, found in assessments.items()):
        listed = claims.mark(tokens, output.urls)
        wrong = current.wrong_claims(listed, assessments)
    _correct(tokens, (wrong.get(claim.key) for claim in listed))
    data = fields.read(output)
    values = current.data(data, assessments).values if data else []
    said = [v.text for v in values if v.data not in (None, [], {}) and not isinstance(v.data, bool)]
    sources = [*output.sources, *(s for v in (*values, *wrong.values()) for s in v.sources)]
    unparsed = data.raw if data and data.root is None else ""
    texts = [_BEFORE_FOOTNOTE.sub("", report.text_of(tokens)), *map(documents.line, said), unparsed]
    return texts, [links.host(url) for url in dict.fromkeys(source.url for source in sources)]


def _correct(tokens: list[Token], corrections: Iterator[fields.Value | None]) -> None:
    """Put each wrong claim's correction in its place. `corrections` has an item for each claim."""
    for token in tokens:
        kept, wrong = list[Token](), None
        for child in token.children or ():
            if child.type == "claim_open":
                wrong = next(corrections)
            elif child.type == "claim_close" and wrong:
                kept.append(Token("text", "", 0, content=f" {wrong.text} "))
                wrong = None
            elif not wrong and child.type != "stray_citation":
                child.content = words.with_commas(child.content)
                kept.append(child)
        token.children = kept


def _of_rows(row_ids: list[int]) -> Iterator[SearchDocument]:
    cells = Cell.objects.filter(row__in=row_ids, row__removed_at=None)
    texts, hosts = (defaultdict[tuple[int, int], list[str]](list) for _ in range(2))
    in_order = cells.order_by("-column__is_name", "column__position")
    for row_id, table_id, text, drawn in in_order.values_list(
        "row", "row__table", "text", "values"
    ):
        texts[row_id, table_id].append(documents.line(text))
        hosts[row_id, table_id] += [value["source"][1] for value in drawn if value["source"]]
    for (row_id, table_id), listed in texts.items():
        section = documents.rows_section(table_id)
        yield documents.make(documents.ROWS + row_id, section, listed + hosts[row_id, table_id])
