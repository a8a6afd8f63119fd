from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils import timezone

from runs.core import cancel, release
from runs.core.admin import ReadOnly
from runs.core.ids import parse_id
from runs.models import ACTIVE, Body, Run, SavedQuestion, Table, Transition
from runs.search import index, query

MAX_MATCHES = 1000


class BodyInline(ReadOnly, admin.StackedInline[Body, Run]):
    model = Body
    verbose_name = "question and Seltz’s reply"


class TransitionInline(ReadOnly, admin.TabularInline[Transition, Run]):
    model = Transition
    readonly_fields = ["seen_at"]


@admin.register(Run)
class RunAdmin(ReadOnly, admin.ModelAdmin[Run]):
    list_display = ["title", "outcome", "owner", "cost", "created"]
    list_filter = ["status", "held_because", "owner", "accepted_at"]
    list_select_related = ["owner"]
    list_per_page = 50
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    ordering = ["-id"]
    search_fields = ["title"]
    search_help_text = "Words from a question or report, or a run’s id, ours or Seltz’s."
    actions = ["cancel_runs", "refresh_runs", "release_runs"]
    inlines = [TransitionInline, BodyInline]
    fields = [
        *("title", "owner", "status", "stop_reason", "effort", "cost", "seltz_id"),
        *("accepted_at", "started_at", "ended_at", "cancel_asked_at", "cancelled_by"),
        *("error_code", "error_message", "request_id"),
    ]

    def view_on_site(self, run: Run) -> str:
        return run.get_absolute_url()

    @admin.display(ordering="id")
    def created(self, run: Run) -> str:
        return f"{timezone.localtime(run.created_at):%Y-%m-%d %H:%M}"

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Run], search_term: str
    ) -> tuple[QuerySet[Run], bool]:
        if not (term := search_term.strip()):
            return queryset, False
        asked, tables = (
            query.parse(term),
            Table.objects.order_by("-id").values_list("id", flat=True),
        )
        ids = index.runs(queryset, asked, MAX_MATCHES)
        ids += index.runs_of_tables(tables, queryset, asked, MAX_MATCHES)
        return queryset.filter(Q(pk__in=ids) | Q(pk=parse_id(term)) | Q(seltz_id=term)), False

    @admin.action(description="Cancel the selected runs")
    def cancel_runs(self, request: Any, queryset: QuerySet[Run]) -> None:
        count = cancel.cancel_all(queryset, request.user)
        self.message_user(request, f"Cancelling {count}. Runs that have ended stay as they are.")

    @admin.action(description="Send the selected runs that are held")
    def release_runs(self, request: Any, queryset: QuerySet[Run]) -> None:
        self.message_user(request, f"Released {release.release(queryset, request.user)}.")

    @admin.action(description="Refresh the selected runs from Seltz")
    def refresh_runs(self, request: HttpRequest, queryset: QuerySet[Run]) -> None:
        count = queryset.filter(status__in=ACTIVE).update(due_at=timezone.now(), failures=0)
        self.message_user(request, f"Checking {count} now. A run that has ended cannot change.")


@admin.register(SavedQuestion)
class SavedQuestionAdmin(ReadOnly, admin.ModelAdmin[SavedQuestion]):
    list_display = ["name", "owner"]
