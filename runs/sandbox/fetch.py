"""Seltz's Fetch for one address. It knows only the sandbox's pages, and connects to nothing."""

from typing import Any
from urllib.parse import urlsplit

from runs.sandbox import pages
from runs.sandbox.corpus import Facts


def fetch(companies: dict[str, Facts], pages_url: str, url: str) -> dict[str, Any]:
    try:
        parts = urlsplit(url)
    except ValueError:
        return failure("invalid_url", "That is not an address")
    if parts.scheme not in ("", "http", "https"):
        return failure("unsupported_scheme", "Only http and https can be fetched")
    if not parts.scheme or not parts.hostname:
        return failure("invalid_url", "That is not an absolute address")
    # Any host will do, as stored runs go on citing the address that the dashboard had then.
    folder, _, slug = parts.path.rpartition("/")
    page = pages.find(companies, pages_url, slug)
    if page.status == 404 and not url.startswith(f"{pages_url}/"):
        return failure("url_not_accessible", "The sandbox reaches only its own pages")
    if page.is_pdf:
        return failure("unsupported_content_type", "The page is a PDF")
    return {
        "status": "ok",
        "http_status_code": page.status,
        "final_url": parts._replace(path=f"{folder}/{page.slug}").geturl(),
        "markdown": page.markdown,
    }


def failure(code: str, message: str) -> dict[str, Any]:
    return {"status": "error", "error": {"code": code, "message": message}}
