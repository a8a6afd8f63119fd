from django.contrib import admin

from runs.admin.readonly import ReadOnly
from runs.models import Batch, SavedQuestion


@admin.register(Batch)
class BatchAdmin(ReadOnly, admin.ModelAdmin[Batch]):
    list_display = ["__str__", "file_name", "owner", "created_at"]
    list_filter = ["owner"]
    exclude = ["submission_key"]


@admin.register(SavedQuestion)
class SavedQuestionAdmin(ReadOnly, admin.ModelAdmin[SavedQuestion]):
    """They are edited on the site, where the schema is checked."""

    list_display = ["name", "owner"]
