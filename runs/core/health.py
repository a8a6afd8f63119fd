"""What is wrong, if anything, between this dashboard and Seltz."""

import hashlib
from datetime import timedelta
from typing import cast

from django.conf import settings
from django.http import HttpRequest
from django.utils import timezone

from runs.models import SeltzHealth

SILENT_FOR = timedelta(seconds=30)
# Waiting runs are tried every minute, so after this long nothing is being refused any more.
CREDIT_BANNER_LASTS = timedelta(minutes=2)
CREATE_BANNER_LASTS = timedelta(minutes=5)
CREATE_BANNER_AFTER = 2


def key_digest() -> str:
    return hashlib.sha256(settings.SELTZ_API_KEY.encode()).hexdigest()[:16]


def poller_is_alive(seltz: SeltzHealth) -> bool:
    return bool(seltz.heartbeat_at and timezone.now() - seltz.heartbeat_at < SILENT_FOR)


def problem(seltz: SeltzHealth) -> str:
    """`poller`, `credit`, `create`, a `Trouble`, or nothing."""
    if not poller_is_alive(seltz):
        return "poller"
    if seltz.trouble:
        return seltz.trouble
    now = timezone.now()
    if seltz.out_of_credit_at and now - seltz.out_of_credit_at < CREDIT_BANNER_LASTS:
        return "credit"
    is_recent = now - seltz.create_failed_at < CREATE_BANNER_LASTS
    return "create" if is_recent and seltz.create_failures >= CREATE_BANNER_AFTER else ""


def for_request(request: HttpRequest) -> SeltzHealth:
    """Read once, however many parts of the page show it."""
    if "seltz.health" not in request.META:
        request.META["seltz.health"] = SeltzHealth.load()
    return cast(SeltzHealth, request.META["seltz.health"])
