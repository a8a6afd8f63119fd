"""Finding runs, tables and rows."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import Q, QuerySet

from runs.models import Row, Run, prepared
from runs.search import documents, engines
from runs.search.engines import ALL_IDS, Search
from runs.search.query import Query


@dataclass(frozen=True, slots=True)
class TableMatch:
    table_id: int
    document_id: int

    @property
    def is_in_rows(self) -> bool:
        return self.document_id >= documents.ROWS

    @property
    def is_in_runs(self) -> bool:
        return self.document_id < documents.TABLES


def runs(
    among: QuerySet[Run], query: Query, limit: int, ids: range = ALL_IDS, oldest_first: bool = False
) -> list[int]:
    """Ids of the newest that match, apart from the runs of tables."""
    [(oldest, newest)] = prepared.rows(
        "SELECT (SELECT MIN(id) FROM runs_run), (SELECT MAX(id) FROM runs_run)"
    )
    first, last = max(oldest or 0, ids.start), min(newest or 0, ids.stop)
    periods = range(documents.period_of(first), documents.period_of(last) + 1)
    sections = [documents.period_section(p) for p in (periods if oldest_first else periods[::-1])]
    search = Search(query, among, ids, "ASC" if oldest_first else "DESC")
    return [run_id for _, run_id in engines.find(search, sections, limit)]


def runs_of_tables(
    table_ids: Iterable[int],
    among: QuerySet[Run],
    query: Query,
    limit: int,
    ids: range = ALL_IDS,
    oldest_first: bool = False,
) -> list[int]:
    search = Search(query, among, ids, "ASC" if oldest_first else "DESC")
    sections = [documents.runs_section(table_id) for table_id in table_ids]
    return [run_id for _, run_id in engines.find(search, sections, limit)]


def tables(own: list[int], through_runs: list[int], runs: Search, limit: int) -> list[TableMatch]:
    """The newest, each once: by a row, else by its name or a question, else by one of its runs.

    Both lists are of table ids, newest first.
    """
    found, itself, allowed = dict[int, int](), Search(runs.query), set(own)

    def look(search: Search, sections: dict[str, int]) -> None:
        # Once there are enough, an older table could not be among them.
        floor = sorted(found)[-limit] if len(found) >= limit else 0
        open_ = [name for name, table_id in sections.items() if table_id >= floor]
        for section, document_id in engines.find(search, open_, limit, each=1):
            found[sections[section]] = document_id

    if own:
        for _, document_id in engines.find(itself, [documents.TABLES_SECTION], ALL_IDS.stop):
            if document_id - documents.TABLES in allowed:
                found[document_id - documents.TABLES] = document_id
    look(itself, {documents.rows_section(table_id): table_id for table_id in own})
    look(runs, {documents.runs_section(pk): pk for pk in through_runs if pk not in found})
    return [TableMatch(pk, found[pk]) for pk in sorted(found, reverse=True)[:limit]]


def rows(among: QuerySet[Row], table_id: int, query: Query) -> QuerySet[Row]:
    no_row = Q(pk__lt=0)
    if not query:
        return among.filter(no_row)
    section = documents.rows_section(table_id)
    # The OR makes PostgreSQL hash the matches. It expects few, and would join them in a loop.
    return among.filter(Q(pk__in=engines.every_id(query, section, less=documents.ROWS)) | no_row)
