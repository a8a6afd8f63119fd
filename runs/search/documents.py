"""Writing the index: a document for each run, table and row, and the queue of outdated ones.

Each indexed word begins with its document's section: a fortnight of runs, or one table's rows or
runs. A search reads sections in turn until its page is full, so a common word or a short prefix
costs no more in a large index than in a small one.
"""

import random
from collections.abc import Iterable

from runs.models import OutdatedDocument, Run, SearchDocument, Urgency
from runs.results.citations import MARKER
from runs.search import words

# A run's document has the run's id. Those of tables and rows are counted from these.
TABLES, ROWS = 2**61, 2**62
TABLES_SECTION = "h_"
MAX_CHARACTERS = 400_000
MAX_DISTINCT_BYTES = 900_000  # A `tsvector` holds 1 MB.
_PERIOD = 2**40  # Microseconds, or nearly 13 days.
_FIRST_PERIOD = 1550  # Early in 2024. Any older run goes in it too.


def period_of(run_id: int) -> int:
    return max(run_id // _PERIOD - _FIRST_PERIOD, 0)


def period_section(period: int) -> str:
    return f"{period}_"


def rows_section(table_id: int) -> str:
    return f"r{table_id}_"


def runs_section(table_id: int) -> str:
    return f"t{table_id}_"


def of_run(run: Run, texts: Iterable[str]) -> SearchDocument:
    section = runs_section(run.batch.table_id) if run.batch else period_section(period_of(run.id))
    return make(run.id, section, texts)


def make(document_id: int, section: str, texts: Iterable[str]) -> SearchDocument:
    """Snippets prefer the earlier texts."""
    parts, limit = [text for text in dict.fromkeys(texts) if text], MAX_CHARACTERS
    while True:
        text = "\n".join(part[:limit] for part in parts)
        if _fits(indexed := words.indexed(text), section):
            return SearchDocument(document_id, section, text, indexed)
        limit = min(limit, max(map(len, parts))) * 3 // 4


def line(text: str) -> str:
    """So that a phrase is found across its line breaks and footnotes."""
    return " ".join(MARKER.sub("", words.with_commas(text)).split())


def question_of(run: Run, query: str) -> list[str]:
    return [line(query), run.own_title]


def store(documents: Iterable[SearchDocument]) -> None:
    SearchDocument.objects.bulk_create(
        documents, update_conflicts=True, unique_fields=["id"], update_fields=["text", "words"]
    )


def add_questions(questions: list[tuple[Run, str]]) -> None:
    """One that a person asked is found at once. Those of tables and imports come in bulk."""
    store(of_run(run, question_of(run, query)) for run, query in questions if _is_awaited(run))
    _outdate((run.id for run, _ in questions if not _is_awaited(run)), Urgency.BULK)


def outdate_run(run: Run) -> None:
    _outdate([run.id], Urgency.AWAITED if _is_awaited(run) else Urgency.BULK)


def outdate_table(table_id: int) -> None:
    _outdate([TABLES + table_id], Urgency.AWAITED)


def outdate_rows(row_ids: list[int]) -> None:
    urgency = Urgency.AWAITED if len(row_ids) == 1 else Urgency.BULK
    _outdate((ROWS + row_id for row_id in row_ids), urgency)


def _outdate(ids: Iterable[int], urgency: Urgency) -> None:
    stamp = random.SystemRandom().getrandbits(62)
    OutdatedDocument.objects.bulk_create(
        (OutdatedDocument(document_id, urgency, stamp) for document_id in ids),
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=["urgency", "stamp"],
    )


def _is_awaited(run: Run) -> bool:
    return run.owner_id is not None and run.batch_id is None


def _fits(indexed: str, section: str) -> bool:
    if len(indexed) * (4 + len(section)) < MAX_DISTINCT_BYTES:
        return True
    distinct = set(indexed.split())
    return sum(len(word.encode()) + len(section) for word in distinct) < MAX_DISTINCT_BYTES
