from django.contrib import admin

from runs.core.admin import ReadOnly
from runs.models import Batch, Table


@admin.register(Table)
class TableAdmin(ReadOnly, admin.ModelAdmin[Table]):
    list_display = ["name", "owner", "created_at"]
    fields = ["name", "owner", "created_at"]
    list_filter = ["owner"]


@admin.register(Batch)
class BatchAdmin(ReadOnly, admin.ModelAdmin[Batch]):
    list_display = ["table", "kind", "owner", "created_at"]
    list_filter = ["owner", "kind"]
    exclude = ["to_announce"]
