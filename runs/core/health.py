"""What is wrong, if anything, between this dashboard and Seltz."""

from datetime import timedelta
from typing import cast

from django.http import HttpRequest
from django.utils import timezone

from runs.models import SeltzHealth

SILENT_FOR = timedelta(seconds=30)
# Seltz has no call for the balance: only the next create can tell that credit is back.
CREDIT_BANNER_LASTS = timedelta(hours=24)


def poller_is_alive(seltz: SeltzHealth) -> bool:
    return bool(seltz.heartbeat_at and timezone.now() - seltz.heartbeat_at < SILENT_FOR)


def problem(seltz: SeltzHealth) -> str:
    """`poller`, `credit`, a `Trouble`, or nothing."""
    if not poller_is_alive(seltz):
        return "poller"
    if seltz.trouble:
        return seltz.trouble
    refused_at = seltz.out_of_credit_at
    return "credit" if refused_at and timezone.now() - refused_at < CREDIT_BANNER_LASTS else ""


def for_request(request: HttpRequest) -> SeltzHealth:
    """Read once, however many parts of the page show it."""
    if "seltz.health" not in request.META:
        request.META["seltz.health"] = SeltzHealth.load()
    return cast(SeltzHealth, request.META["seltz.health"])
