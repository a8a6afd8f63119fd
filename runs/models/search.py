from django.db import models


class SearchDocument(models.Model):
    """What a search reads of one run, table or row. It can be built again from them.

    On SQLite, triggers keep the full-text index in step: a migration that remakes this table
    must make them again.
    """

    id = models.BigIntegerField(primary_key=True, help_text="See `search.documents`.")
    section = models.CharField(max_length=24, help_text="Its part of the index.")
    text = models.TextField(help_text="As a reader sees it, for snippets.")
    words = models.TextField(help_text="As `search.words` splits and stems it.")


class Urgency(models.IntegerChoices):
    AWAITED = 0, "Someone may look for it at once"
    BULK = 1
    UPGRADE = 2


class OutdatedDocument(models.Model):
    """The queue of documents to build."""

    id = models.BigIntegerField(primary_key=True)
    urgency = models.PositiveSmallIntegerField(choices=Urgency)
    stamp = models.BigIntegerField(help_text="Changes each time that it is queued.")

    class Meta:
        indexes = [models.Index(fields=["urgency", "-id"], name="document_by_urgency")]
