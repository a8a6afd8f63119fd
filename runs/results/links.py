"""Addresses from Seltz: which may be linked, and how they are shown."""

import re
from urllib.parse import quote, unquote

_WEB = re.compile(r"https?://(?:[^/?#\\\s]*@)?([^/?#\\\s@]+)([/?#][^\x00-\x1f]*)?\Z", re.IGNORECASE)
LONGEST_FRAGMENT = 120


def is_web(url: str) -> bool:
    return _WEB.match(url) is not None


def host(url: str) -> str:
    match = _WEB.match(url)
    return match[1].lower().removeprefix("www.") if match else ""


def path(url: str) -> str:
    match = _WEB.match(url)
    return unquote(match[2] or "").rstrip("/") if match else url


def pointing_at(url: str, text: str) -> str:
    """The address with a text fragment, which makes the browser scroll to `text`."""
    words = text.split()
    if not words or ":~:" in url:
        return url
    parts = [words] if len(text) <= LONGEST_FRAGMENT or len(words) < 10 else [words[:4], words[-4:]]
    # A dash has a meaning of its own in a fragment, and `quote` never escapes it.
    fragment = ",".join(quote(" ".join(part), safe="").replace("-", "%2D") for part in parts)
    return f"{url}{'' if '#' in url else '#'}:~:text={fragment}"
