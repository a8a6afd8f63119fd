from django.contrib import admin

from runs.core.admin import ReadOnly
from runs.models import Schedule
from runs.schedules import slots


@admin.register(Schedule)
class ScheduleAdmin(ReadOnly, admin.ModelAdmin[Schedule]):
    list_display = ["__str__", "owner", "rule", "next_at", "paused_because"]
    fields = [
        "origin",
        "table",
        "owner",
        "rule",
        "only_changes",
        "threshold",
        "recipients",
        "next_at",
        "paused_because",
    ]

    def rule(self, schedule: Schedule) -> str:
        return str(slots.rule_of(schedule))
