"""Send the messages that are owed, by e-mail and through Apprise. Each goes at least once."""

import logging
import re
from datetime import timedelta

from django.conf import settings
from django.core.mail import send_mail
from django.db.models import QuerySet
from django.utils import timezone

from runs.background import gateway
from runs.models import Connection, Delivery

log = logging.getLogger(__name__)

MAX_TRIES = 18  # Some six hours of them.
LONGEST_WAIT = 3600
SENDING_TAKES_AT_MOST = timedelta(minutes=2)

# Each chat service has its own escapes, and some undo them. Look-alikes are inert in all.
_LOOKALIKES = str.maketrans("<>@*`~[]|#\\{}", "‹›＠∗ˋ∼［］∣＃＼｛｝")
_LIVE = re.compile(r"&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])")


class NotDelivered(Exception):
    pass


def inert(text: str) -> str:
    """Text that cannot become markup or a mention."""
    return _LIVE.sub(lambda mark: {"&": "＆", "_": "＿"}[mark[0]], text).translate(_LOOKALIKES)


def due() -> QuerySet[Delivery]:
    return Delivery.objects.filter(due_at__lte=timezone.now())


def send_next() -> bool:
    delivery = due().select_related("notice__user", "destination").order_by("due_at").first()
    if delivery is None:
        return False
    this, tries = Delivery.objects.filter(pk=delivery.pk), delivery.tries + 1
    claim = this.filter(tries=delivery.tries, sent_at=None)
    if not claim.update(tries=tries, due_at=timezone.now() + SENDING_TAKES_AT_MOST):
        return True
    try:
        _send(delivery)
    except (NotDelivered, OSError, ValueError) as error:
        log.warning("Delivery %s (%s) failed on try %s: %s", delivery.pk, delivery, tries, error)
        retry_at = timezone.now() + gateway.backoff(tries + 2, LONGEST_WAIT)
        this.update(error=str(error), due_at=retry_at if tries < MAX_TRIES else None)
    else:
        this.update(error="", due_at=None, sent_at=timezone.now())
    return True


def _send(delivery: Delivery) -> None:
    notice = delivery.notice
    label = "Sandbox. " if Connection.load().answers_are_invented else ""
    title, link = label + " ".join(notice.title.split()), settings.SITE_URL + notice.path
    if delivery.destination is None:
        send_mail(title, f"{notice.detail}\n\n{link}\n", None, [notice.user.email])
        return
    import apprise  # Large, and most teams' workers never need it.

    service = apprise.Apprise(delivery.destination.url)
    body = f"{inert(notice.detail)}\nAsked by {inert(str(notice.user))}: {link}"
    if not service.notify(body=body, title=inert(title), body_format=apprise.NotifyFormat.TEXT):
        # Apprise's own messages may quote the address, which is a secret.
        raise NotDelivered("The service refused the message, or could not be reached.")
