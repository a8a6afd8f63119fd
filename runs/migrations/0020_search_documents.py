from typing import Any

from django.db import migrations, models

KEYS = "{0}section || replace({0}words, ' ', ' ' || {0}section)"
ADD = f"INSERT INTO runs_search (rowid, words) VALUES (new.id, {KEYS.format('new.')});"
# The index keeps no copy of the words, so it must be told what to forget.
FORGET = (
    "INSERT INTO runs_search (runs_search, rowid, words)"
    f" VALUES ('delete', old.id, {KEYS.format('old.')});"
)
CREATE = {
    "sqlite": [
        "CREATE VIRTUAL TABLE runs_search USING fts5"
        "(words, content='', columnsize=0, tokenize=\"ascii tokenchars '_.+#'\")",
        # Few segments, because a search looks in each of them for each section.
        "INSERT INTO runs_search (runs_search, rank) VALUES ('automerge', 2)",
        f"CREATE TRIGGER search_add AFTER INSERT ON runs_searchdocument BEGIN {ADD} END",
        f"CREATE TRIGGER search_forget AFTER DELETE ON runs_searchdocument BEGIN {FORGET} END",
        f"CREATE TRIGGER search_change AFTER UPDATE ON runs_searchdocument BEGIN {FORGET} {ADD} END",
    ],
    "postgresql": [
        "DROP TEXT SEARCH CONFIGURATION seltzdash",
        "DROP TEXT SEARCH DICTIONARY seltzdash",
        # With no pending list, which a search would read again for each section.
        "CREATE INDEX runs_search_words ON runs_searchdocument USING gin"
        f" (array_to_tsvector(string_to_array({KEYS.format('')}, ' '))) WITH (fastupdate = off)",
        "ALTER INDEX runs_search_words ALTER COLUMN 1 SET STATISTICS 0",
        # Narrow rows, because a common word's are all visited before they are sorted.
        "ALTER TABLE runs_searchdocument SET (toast_tuple_target = 128)",
    ],
}


def replace_index(apps: Any, editor: Any) -> None:
    """Only queues the documents. The worker builds them."""
    for statement in ["DROP TABLE runs_search", *CREATE[editor.connection.vendor]]:
        editor.execute(statement)
    for table, first_id in (("runs_run", 0), ("runs_table", 2**61), ("runs_row", 2**62)):
        editor.execute(
            "INSERT INTO runs_outdateddocument (id, urgency, stamp)"
            f" SELECT id + {first_id}, 2, 0 FROM {table}"
        )


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0019_invitations_and_sign_on"),
    ]

    operations = [
        migrations.CreateModel(
            name="SearchDocument",
            fields=[
                (
                    "id",
                    models.BigIntegerField(
                        help_text="See `search.documents`.", primary_key=True, serialize=False
                    ),
                ),
                ("section", models.CharField(help_text="Its part of the index.", max_length=24)),
                ("text", models.TextField(help_text="As a reader sees it, for snippets.")),
                ("words", models.TextField(help_text="As `search.words` splits and stems it.")),
            ],
        ),
        migrations.CreateModel(
            name="OutdatedDocument",
            fields=[
                ("id", models.BigIntegerField(primary_key=True, serialize=False)),
                (
                    "urgency",
                    models.PositiveSmallIntegerField(
                        choices=[
                            (0, "Someone may look for it at once"),
                            (1, "Bulk"),
                            (2, "Upgrade"),
                        ]
                    ),
                ),
                ("stamp", models.BigIntegerField(help_text="Changes each time that it is queued.")),
            ],
            options={
                "indexes": [models.Index(fields=["urgency", "-id"], name="document_by_urgency")],
            },
        ),
        migrations.RunPython(replace_index),
    ]
