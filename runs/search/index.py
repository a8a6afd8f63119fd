"""Full-text search over questions and reports: FTS5 on SQLite, `tsvector` on PostgreSQL.

Words are split and folded here, so that both engines find the same runs.
"""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from django.db import connection, transaction
from django.db.models import QuerySet

from runs.models import Body, Run

MAX_CHARACTERS = 400_000  # Keeps a `tsvector` under PostgreSQL's 1 MB.
RARE = 1000
ALL_IDS = range(2**62)

_ACCENTS = re.compile("[\u0300-\u036f]")
# Chinese and Japanese have no spaces: each character is a word, and a term is their phrase.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(f"[{_UNSPACED}]|[^\\W_{_UNSPACED}]{{1,100}}")
_TERM = re.compile(r'["“]([^"”]*)["”]|(\S+)')


def words(text: str) -> str:
    folded = _ACCENTS.sub("", unicodedata.normalize("NFKD", text[:MAX_CHARACTERS])).casefold()
    return " ".join(_WORD.findall(folded))


def add_questions(questions: Iterable[tuple[int, str]]) -> None:
    _insert([(run_id, words(query)) for run_id, query in questions])


def add_report(run: Run, report: str) -> None:
    if report:
        _replace(run, (run.own_title, ""), (run.own_title, report))


def change_title(run: Run, title: str) -> None:
    report = "" if run.is_active else run.body.output.text
    _replace(run, (run.own_title, report), (title, report))


def _replace(run: Run, old: tuple[str, str], new: tuple[str, str]) -> None:
    """Each is a title and a report, which follow the question."""
    query = Body.objects.values_list("query", flat=True).get(pk=run.id)
    before, after = (f"{words(f'{query} {title}')} {words(report)}" for title, report in (old, new))
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            # The table keeps no copy of the text, so it must be told what to forget.
            cursor.execute(
                "INSERT INTO runs_search (runs_search, rowid, words) VALUES ('delete', %s, %s)",
                [run.id, before],
            )
        else:
            cursor.execute("DELETE FROM runs_search WHERE rowid = %s", [run.id])
    _insert([(run.id, after)])


def newest_matches(runs: QuerySet[Run], text: str, limit: int, ids: range = ALL_IDS) -> list[int]:
    """Ids of the newest of `runs` that hold every word and "quoted phrase" of `text`."""
    terms = [term for match in _TERM.findall(text) if (term := words("".join(match)))]
    if not terms:
        return []
    candidates = runs.values("id")
    if connection.vendor == "sqlite":
        return _in_sqlite(candidates, terms, limit, ids)
    return _in_postgresql(candidates, terms, limit, ids)


def _in_sqlite(runs: QuerySet[Run, Any], terms: list[str], limit: int, ids: range) -> list[int]:
    inner, values = runs.order_by().query.sql_with_params()
    # CROSS JOIN makes SQLite walk the index newest first, and stop at the limit.
    return _select(
        f"SELECT run.id FROM runs_search CROSS JOIN ({inner}) AS run"
        " WHERE run.id = runs_search.rowid AND runs_search MATCH %s"
        " AND runs_search.rowid >= %s AND runs_search.rowid < %s"
        " ORDER BY runs_search.rowid DESC LIMIT %s",
        [*values, " ".join(f'"{term}"' for term in terms), ids.start, ids.stop, limit],
    )


def _in_postgresql(runs: QuerySet[Run, Any], terms: list[str], limit: int, ids: range) -> list[int]:
    """Rare words come from the index. Common ones are soon met by reading newest first.

    Left to choose, the planner reads every report for a word that it has no statistics on.
    """
    matches = "words @@ (" + " && ".join(["phraseto_tsquery('seltzdash', %s)"] * len(terms)) + ")"
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET LOCAL enable_seqscan = off")
        hits = _select(f"SELECT rowid FROM runs_search WHERE {matches} LIMIT %s", [*terms, RARE])
    if len(hits) < RARE:
        found = runs.filter(id__in=[hit for hit in hits if hit in ids]).order_by("-id")
        return list(found.values_list("id", flat=True)[:limit])
    inner, values = runs.order_by().query.sql_with_params()
    return _select(
        f"SELECT id FROM ({inner}) AS run JOIN runs_search ON rowid = id"
        f" WHERE {matches} AND rowid >= %s AND rowid < %s ORDER BY rowid DESC LIMIT %s",
        [*values, *terms, ids.start, ids.stop, limit],
    )


def _select(sql: str, values: list[Any]) -> list[int]:
    with connection.cursor() as cursor:
        cursor.execute(sql, values)
        return [run_id for (run_id,) in cursor.fetchall()]


def _insert(rows: list[tuple[int, str]]) -> None:
    value = "%s" if connection.vendor == "sqlite" else "to_tsvector('seltzdash', %s)"
    with connection.cursor() as cursor:
        cursor.executemany(f"INSERT INTO runs_search (rowid, words) VALUES (%s, {value})", rows)
