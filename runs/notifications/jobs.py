"""Send the messages that are owed, by e-mail and to destinations. Each goes at least once."""

import logging
from datetime import datetime, timedelta

from django.conf import settings
from django.core.mail import send_mail
from django.db.models import QuerySet
from django.utils import timezone

from runs.core import permissions
from runs.core.backoff import backoff
from runs.models import Delivery, SeltzHealth
from runs.notifications import destinations, inbox
from runs.notifications.failures import NotDelivered
from runs.notifications.post import Post

log = logging.getLogger(__name__)

MAX_TRIES = 18  # Some six hours of them.
MAX_WAIT = 3600
# Longer than any try takes. After it, the worker that made the claim is taken for dead.
CLAIM = timedelta(minutes=2)


def due() -> QuerySet[Delivery]:
    return Delivery.objects.filter(due_at__lte=timezone.now())


def send_next() -> bool:
    delivery = due().select_related("notification__user", "destination").order_by("due_at").first()
    if delivery is None:
        return False
    this, tries = Delivery.objects.filter(pk=delivery.pk), delivery.tries + 1
    if reason := _no_longer_wanted(delivery):
        this.filter(sent_at=None).update(error=reason, due_at=None)
        return True
    claim = this.filter(tries=delivery.tries, sent_at=None)
    if not claim.update(tries=tries, due_at=timezone.now() + CLAIM):
        return True
    try:
        _send(delivery)
    except (NotDelivered, OSError, ValueError) as error:
        log.warning("Delivery %s (%s) failed on try %s: %s", delivery.pk, delivery, tries, error)
        may_retry = not isinstance(error, NotDelivered) or error.retry
        this.update(error=str(error), due_at=next_try(tries) if may_retry else None)
    else:
        this.update(error="", due_at=None, sent_at=timezone.now())
    return True


def next_try(tries: int) -> datetime | None:
    return timezone.now() + backoff(tries + 2, MAX_WAIT) if tries < MAX_TRIES else None


def subject(title: str) -> str:
    label = "Sandbox. " if SeltzHealth.load().uses_sandbox else ""
    return label + " ".join(title.split())


def _no_longer_wanted(delivery: Delivery) -> str:
    user, about = delivery.notification.user, delivery.notification.about
    project = about.project if about else None
    is_private = project and project.is_private
    if is_private and (delivery.destination or not permissions.can_read(user, project)):
        return "Stopped: its work has become private."
    if delivery.destination:
        return "" if delivery.destination.is_active else "Stopped: the destination is inactive."
    return "" if inbox.gets_email(user) else "Stopped: its owner no longer gets e-mail."


def _send(delivery: Delivery) -> None:
    notification = delivery.notification
    title, link = subject(notification.title), settings.SITE_URL + notification.path
    if delivery.destination is None:
        send_mail(title, f"{notification.detail}\n\n{link}\n", None, [notification.user.email])
    else:
        post = Post(title, notification.detail, f"Asked by {notification.user}:", link)
        destinations.send(delivery.destination.url, post)
