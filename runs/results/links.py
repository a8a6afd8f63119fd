"""Addresses from Seltz: which may be linked, and how they are shown."""

import re
from urllib.parse import quote, unquote

_WEB = re.compile(r"https?://(?:[^/?#\\\s]*@)?([^/?#\\\s@]+)([/?#][^\x00-\x1f]*)?\Z", re.IGNORECASE)
MAX_FRAGMENT_LENGTH = 120


def is_web(url: str) -> bool:
    return _WEB.match(url) is not None


def fetchable(url: str) -> str:
    """As Seltz's Fetch takes it, or nothing. A fragment names a place, not another page."""
    page = url.partition("#")[0].strip()  # One padded address would fail the whole call.
    return page if is_web(page) and len(page.encode()) <= 2048 else ""


def host(url: str) -> str:
    match = _WEB.match(url)
    return match[1].lower().removeprefix("www.") if match else ""


def path(url: str) -> str:
    match = _WEB.match(url)
    return unquote(match[2] or "").rstrip("/") if match else url


def anchor(field_path: str) -> str:
    """Spelled the same in an `id` and in an address."""
    return quote(field_path, safe="").replace("%", "~")


def pointing_at(url: str, spellings: list[str]) -> str:
    """The address with a text fragment, so that the browser scrolls to a spelling that it finds."""
    directives = [f"text={_fragment(text)}" for text in spellings if text.strip()]
    if not directives or ":~:" in url:
        return url
    return f"{url}{'' if '#' in url else '#'}:~:{'&'.join(directives)}"


def _fragment(text: str) -> str:
    words = text.split()
    if len(text) > MAX_FRAGMENT_LENGTH and len(words) >= 10:
        return f"{_fragment(' '.join(words[:4]))},{_fragment(' '.join(words[-4:]))}"
    # A dash has a meaning of its own in a fragment, and `quote` never escapes it.
    return quote(" ".join(words)[:MAX_FRAGMENT_LENGTH], safe="").replace("-", "%2D")
