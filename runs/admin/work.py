"""Work that people manage on the site. Here it is listed, with a link to its page."""

from django.contrib import admin

from runs.admin.readonly import ReadOnly
from runs.models import Batch, SavedQuestion, Schedule


@admin.register(Batch)
class BatchAdmin(ReadOnly, admin.ModelAdmin[Batch]):
    list_display = ["__str__", "file_name", "owner", "created_at"]
    list_filter = ["owner"]
    exclude = ["submission_key", "to_announce", "columns"]


@admin.register(SavedQuestion)
class SavedQuestionAdmin(ReadOnly, admin.ModelAdmin[SavedQuestion]):
    list_display = ["name", "owner"]


@admin.register(Schedule)
class ScheduleAdmin(ReadOnly, admin.ModelAdmin[Schedule]):
    list_display = ["__str__", "owner", "rule", "next_at", "paused_because"]
    fields = ["origin", "owner", "rule", "only_changes", "next_at", "paused_because"]
