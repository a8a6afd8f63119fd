from typing import Any

from django.db import migrations

CREATE = {
    "sqlite": [
        "CREATE VIRTUAL TABLE runs_search USING fts5"
        "(words, content='', columnsize=0, tokenize='porter ascii')"
    ],
    # English stems, but no stop words: a search for "IT" or "who" must find them.
    "postgresql": [
        "CREATE TEXT SEARCH DICTIONARY seltzdash (TEMPLATE = snowball, LANGUAGE = english)",
        "CREATE TEXT SEARCH CONFIGURATION seltzdash (COPY = simple)",
        "ALTER TEXT SEARCH CONFIGURATION seltzdash ALTER MAPPING FOR asciiword WITH seltzdash",
        "CREATE TABLE runs_search (rowid bigint PRIMARY KEY, words tsvector NOT NULL)",
        "CREATE INDEX runs_search_words ON runs_search USING gin (words)",
    ],
}


def create(apps: Any, editor: Any) -> None:
    for statement in CREATE[editor.connection.vendor]:
        editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("runs", "0001_initial")]
    operations = [migrations.RunPython(create)]
