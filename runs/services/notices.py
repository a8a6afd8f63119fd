"""A notice in the app, and the record of each message that is owed for it."""

from django.conf import settings
from django.utils import timezone

from runs.models import Delivery, Destination, Notice, User


def post(user: User, title: str, detail: str, path: str, send: bool = True) -> Notice:
    """Call it in the transaction that records the event, so that neither exists alone."""
    notice = Notice.objects.create(user=user, title=title[:300], detail=detail, path=path)
    if send:
        routes: list[Destination | None] = [*Destination.objects.filter(is_active=True)]
        if settings.EMAIL_HOST and user.is_active and user.wants_email and user.email:
            routes.append(None)
        now = timezone.now()
        Delivery.objects.bulk_create(
            Delivery(notice=notice, destination=r, due_at=now) for r in routes
        )
    return notice


def unread(user: User) -> int:
    return user.notices.filter(is_read=False).count()


def mark_read(user: User, **which: str) -> None:
    notices = user.notices.filter(is_read=False, **which)
    if notices.exists():  # Reading a page should not usually take the write lock.
        notices.update(is_read=True)
