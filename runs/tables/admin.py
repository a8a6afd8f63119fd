from django.contrib import admin

from runs.core.admin import ReadOnly
from runs.models import Batch, Question, Table


class QuestionInline(ReadOnly, admin.TabularInline[Question, Table]):
    model = Question
    fields = ["template", "effort", "check_budget"]


class BatchInline(ReadOnly, admin.TabularInline[Batch, Table]):
    model = Batch
    fields = readonly_fields = ("kind", "owner", "created_at", "reserved", "stopped_at")


@admin.register(Table)
class TableAdmin(ReadOnly, admin.ModelAdmin[Table]):
    list_display = ["name", "project", "owner", "created_at", "is_archived"]
    list_filter = ["project", "owner", "is_archived"]
    list_select_related = ["project", "owner"]
    search_fields = ["name"]
    fields = ["name", "project", "owner", "row_count", "created_at", "is_archived"]
    inlines = [QuestionInline, BatchInline]

    @admin.display(description="rows")
    def row_count(self, table: Table) -> int:
        return table.rows.filter(removed_at=None).count()

    def view_on_site(self, table: Table) -> str:
        return table.get_absolute_url()


@admin.register(Batch)
class BatchAdmin(ReadOnly, admin.ModelAdmin[Batch]):
    list_display = ["table", "kind", "owner", "created_at"]
    list_filter = ["owner", "kind"]
    fields = [
        "table",
        "kind",
        "trial",
        "owner",
        "schedule",
        "created_at",
        "reserved",
        "paused_until",
        "stopped_at",
        "stopped_by",
    ]

    @admin.display(boolean=True)
    def trial(self, batch: Batch) -> bool:
        return batch.is_trial
