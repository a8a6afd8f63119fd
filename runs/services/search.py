"""Full-text search over questions and reports: FTS5 on SQLite, `tsvector` on PostgreSQL.

Words are split and folded here, so that both engines find the same runs.
"""

import re
import unicodedata
from collections.abc import Iterable

from django.db import connection
from django.db.models import QuerySet

from runs.models import Body, Run

MAX_CHARACTERS = 400_000  # Keeps a `tsvector` under PostgreSQL's 1 MB.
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


def add_report(run_id: int, report: str) -> None:
    if not report:
        return
    question = words(Body.objects.values_list("query", flat=True).get(pk=run_id))
    with connection.cursor() as cursor:
        if connection.vendor == "sqlite":
            # The table keeps no copy of the text, so it must be told what to forget.
            cursor.execute(
                "INSERT INTO runs_search (runs_search, rowid, words) VALUES ('delete', %s, %s)",
                [run_id, question],
            )
        else:
            cursor.execute("DELETE FROM runs_search WHERE rowid = %s", [run_id])
    _insert([(run_id, f"{question} {words(report)}")])


def newest_matches(runs: QuerySet[Run], text: str, limit: int, ids: range = ALL_IDS) -> list[int]:
    """Ids of the newest of `runs` that hold every word and "quoted phrase" of `text`."""
    terms = [term for match in _TERM.findall(text) if (term := words("".join(match)))]
    if not terms:
        return []
    if connection.vendor == "sqlite":
        condition, values = "runs_search MATCH %s", [" ".join(f'"{term}"' for term in terms)]
    else:
        query = " && ".join(["phraseto_tsquery('seltzdash', %s)"] * len(terms))
        condition, values = f"runs_search.words @@ ({query})", terms
    inner, inner_values = runs.order_by().values("id").query.sql_with_params()
    with connection.cursor() as cursor:
        # CROSS JOIN makes SQLite walk the index newest first, and stop at the limit.
        cursor.execute(
            f"SELECT run.id FROM runs_search CROSS JOIN ({inner}) AS run"
            f" WHERE run.id = runs_search.rowid AND {condition}"
            " AND runs_search.rowid >= %s AND runs_search.rowid < %s"
            " ORDER BY runs_search.rowid DESC LIMIT %s",
            [*inner_values, *values, ids.start, ids.stop, limit],
        )
        return [run_id for (run_id,) in cursor.fetchall()]


def _insert(rows: list[tuple[int, str]]) -> None:
    value = "%s" if connection.vendor == "sqlite" else "to_tsvector('seltzdash', %s)"
    with connection.cursor() as cursor:
        cursor.executemany(f"INSERT INTO runs_search (rowid, words) VALUES (%s, {value})", rows)
