from datetime import datetime
from typing import Any

from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils import timezone
from django.views.decorators.http import require_POST

from runs.core import cancel, permissions, release, spending
from runs.core.admin import ReadOnly, to_the_second
from runs.core.ids import parse_id
from runs.models import ACTIVE, Body, Run, SavedQuestion, Table, Transition
from runs.research import efforts
from runs.search import index, query

MAX_MATCHES = 1000


class BodyInline(ReadOnly, admin.StackedInline[Body, Run]):
    model = Body
    verbose_name = verbose_name_plural = "question and Seltz’s reply"
    fields = readonly_fields = ("question", "fields_asked", "envelope")

    def question(self, body: Body) -> str:
        return body.query

    @admin.display(description="schema")
    def fields_asked(self, body: Body) -> str:
        return body.output_schema or "-"

    @admin.display(description="Seltz’s reply")
    def envelope(self, body: Body) -> str:
        return body.envelope or "-"


class TransitionInline(ReadOnly, admin.TabularInline[Transition, Run]):
    model = Transition
    fields = readonly_fields = ("status", "happened", "recorded")
    happened = to_the_second("at", "time, by Seltz’s clock where it gave one")
    recorded = to_the_second("seen_at", "recorded here")


@admin.register(Run)
class RunAdmin(ReadOnly, admin.ModelAdmin[Run]):
    list_display = ["title", "outcome", "project", "owner", "cost", "created"]
    list_filter = ["status", "held_because", "project", "owner", "accepted_at"]
    list_select_related = ["owner", "project"]
    list_per_page = 50
    show_full_result_count = False
    show_facets = admin.ShowFacets.NEVER
    ordering = ["-id"]
    search_fields = ["title"]
    search_help_text = "Words from a question or report, or a run’s id, ours or Seltz’s."
    actions = ["cancel_runs", "refresh_runs", "release_runs"]
    inlines = [TransitionInline, BodyInline]
    fields = [
        *("title", "project", "owner", "status", "stop_reason", "level", "cost", "checks_cost"),
        *("seltz_id", "accepted", "started", "ended", "cancel_asked", "cancelled_by"),
        *("error_code", "error_message", "request_id"),
    ]
    accepted = to_the_second("accepted_at", "accepted")
    started = to_the_second("started_at", "started")
    ended = to_the_second("ended_at", "ended")
    cancel_asked = to_the_second("cancel_asked_at", "asked to cancel")

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(require_POST(self.cancel_view))
        return [path("<int:run_id>/cancel/", view, name="runs_run_cancel"), *super().get_urls()]

    def cancel_view(self, request: Any, run_id: int) -> HttpResponse:
        run = cancel.cancel(permissions.find_run(request.user, run_id).id, request.user)
        self.message_user(request, f"The run is {run.outcome}.")
        return redirect("admin:runs_run_change", run.id)

    @admin.display(description="effort")
    def level(self, run: Run) -> str:
        return efforts.name(run.effort)

    @admin.display(description="source checks")
    def checks_cost(self, run: Run) -> str:
        return f"{spending.total(run.pages.all()):.2f}"

    def view_on_site(self, run: Run) -> str:
        return run.get_absolute_url()

    @admin.display(ordering="id")
    def created(self, run: Run) -> datetime:
        return run.created_at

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
        self.message_user(request, f"Sending {release.release(queryset, request.user)}.")

    @admin.action(description="Refresh the selected runs from Seltz")
    def refresh_runs(self, request: HttpRequest, queryset: QuerySet[Run]) -> None:
        count = queryset.filter(status__in=ACTIVE).update(due_at=timezone.now(), failures=0)
        self.message_user(request, f"Checking {count} now. A run that has ended cannot change.")


@admin.register(SavedQuestion)
class SavedQuestionAdmin(ReadOnly, admin.ModelAdmin[SavedQuestion]):
    list_display = ["name", "project", "owner"]
    list_select_related = ["project", "owner"]
    fields = ["name", "project", "owner", "query", "output_schema", "effort", "is_archived"]
