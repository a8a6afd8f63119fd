"""Send the messages that are owed, by e-mail and through Apprise. Each goes at least once."""

import logging
import re
from datetime import timedelta

from django.conf import settings
from django.core.mail import send_mail
from django.db.models import QuerySet
from django.utils import timezone

from runs.core.backoff import backoff
from runs.models import Delivery, SeltzHealth

log = logging.getLogger(__name__)

MAX_TRIES = 18  # Some six hours of them.
MAX_WAIT = 3600
SEND_TIMEOUT = timedelta(minutes=2)

# Each chat service has its own escapes, and some undo them. Look-alikes are inert in all.
_LOOKALIKES = str.maketrans("<>@*`~[]|#\\{}", "‹›＠∗ˋ∼［］∣＃＼｛｝")
_LIVE = re.compile(r"&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")


class NotDelivered(Exception):
    pass


def without_markup(text: str) -> str:
    """Text that cannot become markup or a mention."""
    return _LIVE.sub(lambda mark: {"&": "＆", "_": "＿"}[mark[0]], text).translate(_LOOKALIKES)


def due() -> QuerySet[Delivery]:
    return Delivery.objects.filter(due_at__lte=timezone.now())


def send_next() -> bool:
    delivery = due().select_related("notification__user", "destination").order_by("due_at").first()
    if delivery is None:
        return False
    this, tries = Delivery.objects.filter(pk=delivery.pk), delivery.tries + 1
    claim = this.filter(tries=delivery.tries, sent_at=None)
    if not claim.update(tries=tries, due_at=timezone.now() + SEND_TIMEOUT):
        return True
    try:
        _send(delivery)
    except (NotDelivered, OSError, ValueError) as error:
        log.warning("Delivery %s (%s) failed on try %s: %s", delivery.pk, delivery, tries, error)
        retry_at = timezone.now() + backoff(tries + 2, MAX_WAIT)
        this.update(error=str(error), due_at=retry_at if tries < MAX_TRIES else None)
    else:
        this.update(error="", due_at=None, sent_at=timezone.now())
    return True


def _send(delivery: Delivery) -> None:
    notification = delivery.notification
    label = "Sandbox. " if SeltzHealth.load().uses_sandbox else ""
    title, link = (
        label + " ".join(notification.title.split()),
        settings.SITE_URL + notification.path,
    )
    if delivery.destination is None:
        send_mail(title, f"{notification.detail}\n\n{link}\n", None, [notification.user.email])
        return
    import apprise  # Large, and most teams' workers never need it.

    service = apprise.Apprise(delivery.destination.url)
    body = without_markup(f"{notification.detail}\nAsked by {notification.user}: ") + link
    if not service.notify(
        body=body, title=without_markup(title), body_format=apprise.NotifyFormat.TEXT
    ):
        # Apprise's own messages may quote the address, which is a secret.
        raise NotDelivered("The service refused the message, or could not be reached.")
