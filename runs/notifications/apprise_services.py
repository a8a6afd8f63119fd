"""Send through Apprise, which knows a hundred other services by addresses of its own."""

import logging
import re
from contextvars import ContextVar
from dataclasses import replace
from typing import Any

from apprise import Apprise, NotifyFormat
from django.conf import settings

from runs.notifications import failures
from runs.notifications.post import Post

_PLAIN_WEBHOOK = re.compile(r"(json|form|xml)s?://", re.IGNORECASE)
_CREDENTIALS = ("user", "pass", "password")

_log_lines: ContextVar[list[str]] = ContextVar("log_lines")


def _capture(record: logging.LogRecord) -> bool:
    """Apprise tells a failure's cause only to its log. That quotes the address, so it ends here."""
    line = record.getMessage()
    if record.levelno >= logging.WARNING or line.startswith("Socket Exception"):
        _log_lines.get([]).append(line)
    return False


logging.getLogger("apprise").addFilter(_capture)
logging.getLogger("apprise").setLevel(logging.DEBUG)


def knows(address: str) -> bool:
    return Apprise.instantiate(address) is not None


def send(address: str, post: Post) -> None:
    service, form = _service(address), NotifyFormat.TEXT
    if service.resolve_format(form) == NotifyFormat.MARKDOWN:
        # Given text, Apprise would put backslashes in the link and leave the lines to run together.
        form, detail = NotifyFormat.MARKDOWN, post.detail.replace("\n", "\n\n")
        post = replace(post, detail=detail, link=post.markdown_link)
    post = post.fitted(service.body_maxlen, max(service.title_maxlen, 0))
    # A service that takes only a few lines would drop the last, which holds the link.
    gap = " " if service.body_max_line_count else "\n\n" if form == NotifyFormat.MARKDOWN else "\n"
    _log_lines.set([])
    if not Apprise(service).notify(gap.join(post.lines), post.title, body_format=form):
        raise _failure("\n".join(_log_lines.get()))


def _service(address: str) -> Any:
    service: Any = Apprise.instantiate(address)
    if service is None:
        raise failures.NotDelivered("The address is not one that Apprise knows.")
    query = [pair for pair in address.partition("?")[2].split("&") if pair]
    if not any(pair.startswith("rto=") for pair in query):
        service.socket_read_timeout = settings.DELIVERY_TIMEOUT_SECONDS
    if _PLAIN_WEBHOOK.match(address):
        # Apprise reads its own options from the query, and drops what is meant for the receiver.
        options = (*service.template_args, *_CREDENTIALS)
        if theirs := [pair for pair in query if not _is_option(pair, options)]:
            service.fullpath += "?" + "&".join(theirs)
    return service


def _is_option(pair: str, options: tuple[str, ...]) -> bool:
    name = pair.partition("=")[0].lower()
    return name in options or name.startswith(("+", "-", ":", "%2b", "%20", "%3a"))


def _failure(text: str) -> failures.NotDelivered:
    if status := re.search(r"\berror=(\d{3})\b", text):
        return failures.from_status(int(status[1]))
    return failures.from_error(text)
