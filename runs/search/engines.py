"""One search in the two dialects: FTS5 on SQLite, and a GIN index on PostgreSQL.

PostgreSQL's index holds no positions, which `tsvector` limits. It finds the documents that have
all the words, and a phrase is then looked for in their stored words.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from django.db import connection
from django.db.models import QuerySet
from django.db.models.expressions import RawSQL

from runs.models import Run
from runs.search.query import Query, Term
from runs.search.words import BREAK

Sql = tuple[str, list[Any]]
ALL_IDS = range(2**63 - 1)
_ANYTHING = Term((BREAK,), (BREAK,))
_HERE = "@"  # Stands for the section. No word has one.
# Exactly as the index was made.
_KEYS = "array_to_tsvector(string_to_array(section || replace(words, ' ', ' ' || section), ' '))"


@dataclass(frozen=True, slots=True)
class Search:
    query: Query
    runs: QuerySet[Run] | None = None
    """Only the documents of these."""
    ids: range = ALL_IDS
    order: str = ""
    """Within a section: ASC, DESC, or whichever is quickest."""


def find(
    search: Search, sections: Sequence[str], limit: int, each: int = 0
) -> list[tuple[str, int]]:
    """Sections and ids, reading the sections in turn, and taking at most `each` from one."""
    if not (search.query and sections):
        return []
    read = _in_sqlite if connection.vendor == "sqlite" else _in_postgresql
    return read(search, sections, limit, each or limit)


def every_id(query: Query, section: str, less: int) -> RawSQL:
    """A subquery, of the documents' ids less a number."""
    if connection.vendor == "sqlite":
        sql = "SELECT rowid - %s FROM runs_search WHERE runs_search MATCH %s"
        return RawSQL(sql, [less, _fts5(query).replace(_HERE, section)])
    phrases, values = _phrases(query)
    # Naming the section bounds the work, should the planner choose to read the table.
    sql = (
        "SELECT id - %s FROM runs_searchdocument"
        f" WHERE section = %s AND {_KEYS} @@ %s::tsquery AND {phrases}"
    )
    return RawSQL(sql, [less, section, _tsquery(query).replace(_HERE, section), *values])


def _in_sqlite(
    search: Search, sections: Sequence[str], limit: int, each: int
) -> list[tuple[str, int]]:
    allowed, values = _allowed(search, "runs_search.rowid")
    order = search.order and f"ORDER BY rowid {search.order}"
    sql = f"SELECT rowid FROM runs_search WHERE runs_search MATCH %s AND {allowed} {order} LIMIT %s"
    match, found = _fts5(search.query), list[tuple[str, int]]()
    with connection.cursor() as cursor:
        for section in sections:
            room = min(each, limit - len(found))
            cursor.execute(sql, [match.replace(_HERE, section), *values, room])
            found += [(section, document_id) for (document_id,) in cursor.fetchall()]
            if len(found) == limit:
                break
    return found


def _fts5(query: Query) -> str:
    def either(term: Term) -> str:
        spelled = (
            '"' + " ".join(_HERE + word for word in words) + '"' + "*" * is_prefix
            for words, is_prefix in term.spellings
        )
        return f"({' OR '.join(spelled)})"

    wanted = " AND ".join(map(either, query.wanted or [_ANYTHING]))
    return " NOT ".join([f"({wanted})", *map(either, query.unwanted)])


def _in_postgresql(
    search: Search, sections: Sequence[str], limit: int, each: int
) -> list[tuple[str, int]]:
    """A lateral join runs for one section after another, and stops at the limit.

    OFFSET 0 puts the costly conditions after the sorting, so that only a page's worth is tested.
    """
    allowed, allowed_values = _allowed(search, "hit.id")
    phrases, phrase_values = _phrases(search.query)
    order = search.order and f"ORDER BY id {search.order}"
    with connection.cursor() as cursor:
        # The planner knows nothing of these words, and would read or compile far too much.
        cursor.execute(
            "SET LOCAL enable_seqscan = off; SET LOCAL jit = off;"
            " SELECT name, id FROM unnest(%s::text[]) AS name, LATERAL ("
            f"  SELECT id FROM (SELECT id{', words' * bool(phrase_values)} FROM runs_searchdocument"
            f"   WHERE {_KEYS} @@ replace(%s, '{_HERE}', name)::tsquery {order} OFFSET 0) AS hit"
            f"  WHERE {allowed} AND {phrases} {order} LIMIT %s"
            " ) AS found LIMIT %s",
            [list(sections), _tsquery(search.query), *allowed_values, *phrase_values, each, limit],
        )
        while cursor.description is None:
            cursor.nextset()
        return list(cursor.fetchall())


def _tsquery(query: Query) -> str:
    def either(term: Term) -> str:
        spelled = (
            " & ".join(f"'{_HERE}{word}'" for word in words) + ":*" * is_prefix
            for words, is_prefix in term.spellings
        )
        return f"({' | '.join(spelled)})"

    unwanted = [f"!{either(term)}" for term in query.unwanted if len(term.stems) == 1]
    return " & ".join([*map(either, query.wanted or [_ANYTHING]), *unwanted])


def _phrases(query: Query) -> Sql:
    conditions, values = ["TRUE"], list[str]()
    for sign, terms in (("", query.wanted), ("NOT ", query.unwanted)):
        for spellings in (term.spellings for term in terms if len(term.stems) > 1):
            tests = ["strpos(' ' || words, %s) > 0"] * len(spellings)
            conditions.append(f"{sign}({' OR '.join(tests)})")
            values += [f" {' '.join(words)}{'' if begun else ' '}" for words, begun in spellings]
    return " AND ".join(conditions), values


def _allowed(search: Search, column: str) -> Sql:
    sql, values = f"{column} >= %s AND {column} < %s", [search.ids.start, search.ids.stop]
    if search.runs is None or not search.runs.query.where:
        return sql, values
    inner, more = _ids_of(search.runs)
    lookup = f"(SELECT TRUE FROM ({inner}) AS run WHERE run.id = {column})"
    return f"{sql} AND {lookup}", [*values, *more]


@lru_cache(32)  # By identity, for callers that keep theirs.
def _ids_of(runs: QuerySet[Run]) -> tuple[str, tuple[Any, ...]]:
    return runs.order_by().values("id").query.sql_with_params()
