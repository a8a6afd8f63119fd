"""What is wrong, if anything, between this dashboard and Seltz."""

from datetime import timedelta

from django.utils import timezone

from runs.models import Connection

SILENT_FOR = timedelta(seconds=30)
# Seltz has no call for the balance: only the next create can tell that credit is back.
CREDIT_NEWS_LASTS = timedelta(hours=24)


def poller_is_alive(connection: Connection) -> bool:
    return bool(connection.heartbeat_at and timezone.now() - connection.heartbeat_at < SILENT_FOR)


def problem(connection: Connection) -> str:
    """`poller`, `credit`, a `Trouble`, or nothing."""
    if not poller_is_alive(connection):
        return "poller"
    if connection.trouble:
        return connection.trouble
    refused_at = connection.out_of_credit_at
    return "credit" if refused_at and timezone.now() - refused_at < CREDIT_NEWS_LASTS else ""
