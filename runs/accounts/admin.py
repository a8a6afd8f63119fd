from typing import Any

import axes.admin  # noqa: F401 (it must have registered the pages that ours replace)
from axes.models import AccessAttempt, AccessFailureLog, AccessLog
from django.contrib import admin
from django.contrib.auth.admin import UserAdmin
from django.db.models import Exists, OuterRef, QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from runs.accounts import invitations, people
from runs.accounts.forms import AddUserForm
from runs.accounts.views.people import link_page
from runs.core.admin import ReadOnly
from runs.models import Identity, Team, Token, User

WORDING = {
    "email": {"label": "E-mail address"},
    "is_active": {
        "help_text": "Untick this when someone leaves. It signs them out, revokes their API tokens "
        "and holds their queued runs. Their work stays."
    },
}


class IdentityInline(admin.TabularInline[Identity, User]):
    """Deleting one lets the account be connected again."""

    model = Identity
    readonly_fields = ["issuer"]
    fields = ["issuer"]
    max_num = 0


@admin.register(User)
class PeopleAdmin(UserAdmin[User]):
    list_display = ["username", "name", "role", "monthly_limit", "is_active"]
    list_filter = ["role", "is_active"]
    filter_horizontal = []
    fieldsets = [
        (None, {"fields": ["username", "password", "role", "is_active", "monthly_limit"]}),
        ("Person", {"fields": ["first_name", "last_name", "email", "sso_email"]}),
    ]
    add_form = AddUserForm
    add_form_template = "admin/add_user.html"
    add_fieldsets = [
        (None, {"fields": ["username", "email", "role"]}),
        ("Or skip the invitation", {"fields": ["password1", "password2"]}),
    ]

    @admin.display(ordering="first_name")
    def name(self, user: User) -> str:
        return user.get_full_name()

    def get_inlines(self, request: HttpRequest, obj: User | None) -> list[Any]:
        return [IdentityInline] if obj and obj.identities.exists() else []

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **options: Any) -> Any:
        if db_field.name == "email":  # Changed means by the admin, not by its owner meanwhile.
            options["show_hidden_initial"] = True
        options |= WORDING.get(db_field.name, {})
        return super().formfield_for_dbfield(db_field, request, **options)

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        # An admin vouches for an address by typing it, and a mistyped one must stop counting.
        if "email" in form.changed_data and "sso_email" not in form.changed_data:
            is_taken = User.objects.exclude(pk=obj.pk).filter(sso_email__iexact=obj.email).exists()
            obj.sso_email = "" if is_taken else obj.email
        super().save_model(request, obj, form, change)

    def response_add(
        self, request: Any, obj: User, post_url_continue: str | None = None
    ) -> HttpResponse:
        if obj.has_usable_password():
            return super().response_add(request, obj, post_url_continue)
        return link_page(request, invitations.issue(obj, request.user))

    def get_readonly_fields(self, request: HttpRequest, obj: User | None = None) -> list[str]:
        # Nobody can shut themselves out, so there is always an admin left.
        return ["role", "is_active"] if obj == request.user else []

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return False  # Deactivating keeps their name on their runs.


@admin.register(Token)
class TokenAdmin(ReadOnly, admin.ModelAdmin[Token]):
    list_display = ["__str__", "user", "created_at", "used_at"]
    list_display_links = None
    exclude = ["digest"]
    list_select_related = ["user"]
    actions = ["revoke"]

    @admin.action(description="Revoke the selected tokens")
    def revoke(self, request: HttpRequest, queryset: QuerySet[Token]) -> None:
        self.message_user(request, f"Revoked {queryset.delete()[0]}.")


admin.site.unregister([AccessAttempt, AccessFailureLog, AccessLog])


@admin.register(AccessFailureLog, AccessLog)
class UnusedLogAdmin(ReadOnly, admin.ModelAdmin[Any]):
    """Neither log is kept, so the index leaves them out. Old links to them still open."""

    def get_model_perms(self, request: HttpRequest) -> dict[str, bool]:
        return {}


@admin.register(AccessAttempt)
class AccessAttemptAdmin(ReadOnly, admin.ModelAdmin[AccessAttempt]):
    list_display = ["username", "ip_address", "wrong_passwords", "is_locked_out", "attempt_time"]
    list_display_links = None
    fields = ["username", "ip_address", "wrong_passwords", "attempt_time"]
    search_fields = ["username", "ip_address"]
    ordering = ["-attempt_time"]
    actions = ["lift"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[AccessAttempt]:
        is_locked_out = Exists(people.lockouts().filter(pk=OuterRef("pk")))
        return super().get_queryset(request).annotate(is_locked_out=is_locked_out)

    def wrong_passwords(self, attempt: AccessAttempt) -> int:
        return int(attempt.failures_since_start)

    @admin.display(description="locked out")
    def is_locked_out(self, attempt: Any) -> str:
        return "Yes" if attempt.is_locked_out else "No"

    @admin.action(description="Lift the selected lockouts")
    def lift(self, request: HttpRequest, queryset: QuerySet[AccessAttempt]) -> None:
        queryset.delete()
        self.message_user(request, "They can try again now.")


@admin.register(Team)
class TeamAdmin(ReadOnly, admin.ModelAdmin[Team]):
    def has_change_permission(self, *_: Any, **__: Any) -> bool:
        return True

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        """There is only one row, so go straight to it."""
        return redirect("admin:runs_team_change", Team.load().pk)
