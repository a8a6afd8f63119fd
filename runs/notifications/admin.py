from datetime import datetime
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.formats import date_format
from django.utils.html import format_html

from runs.core.admin import ReadOnly
from runs.models import Delivery, Destination
from runs.notifications import destinations, inbox


def _outcome(delivery: Delivery) -> str:
    def at(moment: datetime) -> str:
        return date_format(timezone.localtime(moment), "DATETIME_FORMAT")

    if delivery.sent_at:
        return f"Sent {at(delivery.sent_at)}"
    if not delivery.error:
        return "Being sent"
    next_try = f" Next try: {at(delivery.due_at)}." if delivery.due_at else ""
    return f"Not sent. {delivery.error}{next_try}"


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
    list_display = ["name", "is_active", "last_message"]
    actions = ["send_test"]

    def last_message(self, destination: Destination) -> str | None:
        last = destination.delivery_set.order_by("id").last()
        return _outcome(last) if last else None

    @admin.action(description="Send a test message")
    def send_test(self, request: Any, queryset: QuerySet[Destination]) -> None:
        if inactive := queryset.filter(is_active=False):
            names = ", ".join(map(str, inactive))
            self.message_user(request, f"Nothing goes to an inactive one: {names}.", "warning")
        if active := queryset.filter(is_active=True):
            message = inbox.Message("A test from seltzdash", "It works.", reverse("run_list"))
            if notification := inbox.post(request.user, message, send=False):
                inbox.deliver(notification, active)
            text = 'It is on its way. <a href="{}">Deliveries</a> shows whether it arrived.'
            self.message_user(request, format_html(text, reverse("admin:runs_delivery_changelist")))


class SentFilter(admin.EmptyFieldListFilter):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.title = "outcome"

    def choices(self, changelist: Any) -> Any:
        names = ("All", "Not sent", "Sent")
        for choice, name in zip(super().choices(changelist), names, strict=True):
            yield choice | {"display": name}


@admin.register(Delivery)
class DeliveryAdmin(ReadOnly, admin.ModelAdmin[Delivery]):
    list_display = fields = ("notification", "recipient", "outcome", "tries")
    list_select_related = ["notification__user", "destination"]
    list_filter = [("sent_at", SentFilter), "destination"]
    show_facets = admin.ShowFacets.NEVER
    actions = ["retry"]

    @admin.display(description="to")
    def recipient(self, delivery: Delivery) -> str:
        return str(delivery.destination or f"{delivery.notification.user}, by e-mail")

    def outcome(self, delivery: Delivery) -> str:
        return _outcome(delivery)

    def has_delete_permission(self, *_: Any, **__: Any) -> bool:
        return True  # Or no destination that was ever used could be deleted.

    @admin.action(description="Try the unsent ones again now")
    def retry(self, request: HttpRequest, queryset: QuerySet[Delivery]) -> None:
        unsent = queryset.filter(sent_at=None)
        if skipped := unsent.filter(destination__is_active=False).count():
            self.message_user(request, f"Left out {skipped} to inactive destinations.", "warning")
        count = unsent.exclude(destination__is_active=False).update(due_at=timezone.now())
        self.message_user(request, f"Trying {count} again.")
