from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from runs.core.admin import ReadOnly
from runs.models import ShareLink
from runs.sharing import public_links


@admin.register(ShareLink)
class ShareLinkAdmin(ReadOnly, admin.ModelAdmin[ShareLink]):
    list_display = ["__str__", "state", "created_by", "expires_at"]
    list_select_related = ["run", "table", "created_by"]
    fields = ["run", "table", "state", "created_by", "created_at", "expires_at", "revoked_at"]
    list_filter = ["created_by"]
    actions = ["revoke"]
    view_on_site = False

    @admin.action(description="Revoke the selected links")
    def revoke(self, request: HttpRequest, queryset: QuerySet[ShareLink]) -> None:
        self.message_user(request, f"Revoked {public_links.revoke(queryset)}.")
