from django.contrib import admin

from runs.core.admin import ReadOnly
from runs.models import Batch


@admin.register(Batch)
class BatchAdmin(ReadOnly, admin.ModelAdmin[Batch]):
    list_display = ["__str__", "file_name", "owner", "created_at"]
    list_filter = ["owner"]
    exclude = ["to_announce", "columns"]
