from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone

from runs.core.admin import ReadOnly
from runs.models import Delivery, Destination
from runs.notifications import destinations, inbox


class DestinationForm(forms.ModelForm[Destination]):
    def clean_url(self) -> str:
        url = str(self.cleaned_data["url"])
        if not destinations.is_usable(url):
            raise forms.ValidationError(
                "seltzdash does not know this address. Paste the webhook’s whole address, "
                "starting with https://, or write an Apprise URL."
            )
        return url


@admin.register(Destination)
class DestinationAdmin(admin.ModelAdmin[Destination]):
    form = DestinationForm
    list_display = ["name", "is_active"]
    actions = ["send_test"]

    @admin.action(description="Send a test message")
    def send_test(self, request: Any, queryset: QuerySet[Destination]) -> None:
        if inactive := queryset.filter(is_active=False):
            names = ", ".join(map(str, inactive))
            self.message_user(request, f"Nothing goes to an inactive one: {names}.", "warning")
        if active := queryset.filter(is_active=True):
            message = inbox.Message("A test from seltzdash", "It works.", reverse("run_list"))
            if notification := inbox.post(request.user, message, send=False):
                inbox.deliver(notification, active)
            self.message_user(request, "It is on its way. See Deliveries for the outcome.")


@admin.register(Delivery)
class DeliveryAdmin(ReadOnly, admin.ModelAdmin[Delivery]):
    list_display = ["notification", "__str__", "sent_at", "tries", "due_at", "error"]
    list_select_related = ["notification", "destination"]
    list_filter = [("sent_at", admin.EmptyFieldListFilter), "destination"]
    actions = ["retry"]

    def has_delete_permission(self, *_: Any, **__: Any) -> bool:
        return True  # Or no destination that was ever used could be deleted.

    @admin.action(description="Try the unsent ones again now")
    def retry(self, request: HttpRequest, queryset: QuerySet[Delivery]) -> None:
        unsent = queryset.filter(sent_at=None)
        if skipped := unsent.filter(destination__is_active=False).count():
            self.message_user(request, f"Left out {skipped} to inactive destinations.", "warning")
        count = unsent.exclude(destination__is_active=False).update(due_at=timezone.now())
        self.message_user(request, f"Trying {count} again.")
