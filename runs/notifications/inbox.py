"""A notification in the app, and the record of each delivery that is owed for it."""

from collections.abc import Iterable
from typing import NamedTuple

from django.conf import settings
from django.db.models import Count, QuerySet
from django.utils import timezone

from runs.core import permissions
from runs.models import Delivery, Destination, Notification, Run, Table, User


class Message(NamedTuple):
    title: str
    detail: str
    path: str
    about: Run | Table | None = None
    """If that is private, the message goes to no outsider and to no team destination."""


def post(
    user: User, message: Message, send: bool = True, to_team: bool = True
) -> Notification | None:
    """Call it in the transaction that records the event, so that neither exists alone."""
    about = message.about
    if about and not permissions.can_read(user, about.project):
        return None
    notification = user.notifications.create(
        title=message.title[:300],
        detail=message.detail,
        path=message.path,
        run=about if isinstance(about, Run) else None,
        table=about if isinstance(about, Table) else None,
    )
    to_team = to_team and not (about and about.project and about.project.is_private)
    if send:
        routes: list[Destination | None] = (
            [*Destination.objects.filter(is_active=True)] if to_team else []
        )
        if gets_email(user):
            routes.append(None)
        deliver(notification, routes)
    return notification


def gets_email(user: User) -> bool:
    return bool(settings.EMAIL_HOST and user.is_active and user.wants_email and user.email)


def post_to_all(users: Iterable[User], message: Message) -> None:
    """Team channels get it once."""
    for at, user in enumerate(users):
        post(user, message, to_team=at == 0)


def deliver(notification: Notification, routes: Iterable[Destination | None]) -> None:
    """None stands for its owner's e-mail."""
    Delivery.objects.bulk_create(
        Delivery(notification=notification, destination=route, due_at=timezone.now())
        for route in routes
    )


def unread(user: User) -> int:
    return sum(count for (count,) in _unread(user))


@permissions.prepared_for
def _unread(user: User) -> QuerySet[Notification, tuple[int]]:
    waiting = permissions.notifications(user).filter(is_read=False)
    return waiting.values("user").annotate(count=Count("id")).values_list("count")


def mark_read(user: User, **which: str) -> None:
    # Reading a page should not usually take the write lock.
    if unread(user) and (found := user.notifications.filter(is_read=False, **which)).exists():
        found.update(is_read=True)


def mark_seen(user: User, run: Run) -> None:
    """Also ahead of time: the worker announces a run a moment after its page shows the end."""
    if run.to_announce and not run.is_active and run.owner_id == user.pk:
        Run.objects.filter(pk=run.pk).update(is_end_seen=True)
    mark_read(user, path=run.get_absolute_url())
