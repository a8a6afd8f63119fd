"""Post to an http(s) address exactly as it was pasted, in the format that its service takes."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import httpx
from django.conf import settings

from runs.notifications import failures
from runs.notifications.post import Post

Format = Callable[[Post], dict[str, Any]]


def _slack(post: Post) -> dict[str, Any]:
    post = post.fitted(4000)
    return {"text": f"*{post.title}*\n{post.body}", "unfurl_links": False}


def _discord(post: Post) -> dict[str, Any]:
    post = post.fitted(2000)
    return {"content": f"**{post.title}**\n{post.body}", "allowed_mentions": {"parse": []}}


def _teams(post: Post) -> dict[str, Any]:
    post = replace(post, link=post.markdown_link).fitted(12_000)  # 28 KB, after escaping.
    # A block for each line, because Teams runs the lines of one block together.
    title, *lines = (
        {"type": "TextBlock", "text": text, "wrap": True} for text in (post.title, *post.lines)
    )
    card = {
        "$schema": "http://adaptivecards.io/schemas/adaptive-card.json",
        "type": "AdaptiveCard",
        "version": "1.4",
        "body": [title | {"weight": "Bolder"}, *lines],
        "msteams": {"width": "Full"},
    }
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "content": card}
    return {"type": "message", "attachments": [attachment]}


def _json(post: Post) -> dict[str, Any]:
    """The keys that Apprise sends to `json://`, so that a receiver can be given either address."""
    post = post.fitted(32_000)
    text = {"title": post.title, "message": post.body}
    return {"version": "1.0", **text, "attachments": [], "type": "info"}


# By path, because each service has several hosts: by region, for governments, or behind a relay.
_FORMATS: dict[str, Format] = {
    r"/services/T[A-Z0-9]+/B[A-Z0-9]+/\w+/?$": _slack,
    r"/api/(v\d+/)?webhooks/\d{15,}/[\w-]+/?$": _discord,
    r"/workflows/[\w-]+/triggers/manual/paths/invoke/?$|/IncomingWebhook/\w+/": _teams,
}


def is_web_address(address: str) -> bool:
    try:
        url = httpx.URL(address)
        is_whole = bool(url.host) and (url.port or 0) < 2**16 and len(address.split()) == 1
    except (httpx.InvalidURL, UnicodeError):
        return False
    return is_whole and url.scheme in ("http", "https")


def chat_format(address: str) -> Format | None:
    path = httpx.URL(address).path
    return next((form for pattern, form in _FORMATS.items() if re.search(pattern, path)), None)


def send(address: str, post: Post) -> None:
    payload, seconds = (chat_format(address) or _json)(post), settings.DELIVERY_TIMEOUT_SECONDS
    try:
        # Streamed, so that a body that we have no use for is never waited for.
        with httpx.stream(
            "POST", address, json=payload, headers={"user-agent": "seltzdash"}, timeout=seconds
        ) as reply:
            if not reply.is_success:
                raise failures.from_status(reply.status_code)
    except (httpx.HTTPError, UnicodeError) as error:
        raise failures.from_error(repr(error)) from None
