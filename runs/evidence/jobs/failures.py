"""Why a page could not be read, in words for people."""

from http.client import responses

from runs.evidence.matching.text import visible_text
from runs.seltz import errors
from runs.seltz.envelope import Fetched

BY_CODE = {
    "invalid_url": "The address is not valid",
    "unsupported_scheme": "The address is not that of a web page",
    "url_not_accessible": "The site could not be reached",
    "timeout": "The site did not answer in time",
    "unsupported_content_type": "Seltz cannot read this kind of file, such as a PDF",
    "extraction_failed": "Seltz could not get the text out of the page",
    "upstream_error": "Seltz had a fault of its own while fetching the page",
}
BY_ERROR = {
    errors.InsufficientCredits: "The Seltz account is out of credit",
    errors.RateLimited: "Seltz was too busy to fetch the page",
    errors.Unauthenticated: "Seltz refused the API key",
    errors.Unreachable: "Seltz could not be reached",
    errors.Uncertain: "Seltz did not answer properly",
}
LONG_PAGE = 20_000  # Not worth parsing only to learn that it has text.


def of_reply(reply: Fetched) -> str:
    """Nothing if the page can be read."""
    if not reply.is_ok:
        reason = reply.error_message or reply.error_code or "no reason was given"
        return BY_CODE.get(reply.error_code, f"Seltz could not fetch the page: {reason}")
    if (status := reply.http_status) and status >= 300:
        return f"The site answered {status} {responses.get(status, '')}".strip()
    text = reply.markdown if len(reply.markdown) > LONG_PAGE else visible_text(reply.markdown)
    return "" if any(map(str.isalnum, text)) else "The page had no text"


def of_call(error: errors.SeltzError) -> str:
    return BY_ERROR.get(type(error), f"Seltz refused to fetch the page: {error.message}")
