"""Why a message was not delivered, in our own words: a library's may quote the secret address."""

import re
from http.client import responses

_CONNECTION_FAULTS = {
    r"ConnectTimeout|WriteTimeout|timed out": "The connection timed out.",
    r"Connection refused|actively refused": "The connection was refused.",
    r"not known|name resolution|NameResolution|No address": "The host name was not found.",
    r"CERTIFICATE_VERIFY_FAILED": "The receiver’s TLS certificate is not trusted.",
    r"\[SSL": "The TLS handshake failed.",
    r"[Dd]isconnected|reset by peer": "The receiver hung up without answering.",
}


class NotDelivered(Exception):
    def __init__(self, cause: str, retry: bool = True) -> None:
        super().__init__(cause)
        self.retry = retry


def from_status(status: int) -> NotDelivered:
    cause = f"The receiver answered {status} {responses.get(status, '')}".rstrip()
    if 300 <= status < 400:  # Some take the message and then redirect, as they would a form.
        return NotDelivered(f"{cause}. If the message did not arrive, check the address.", False)
    return NotDelivered(f"{cause}.")


def from_error(text: str) -> NotDelivered:
    """`text` is what httpx or requests said of a call that got no answer."""
    if re.search(r"ReadTimeout|Read timed out", text):
        cause = "The answer timed out. The message may have arrived, so it is not sent again."
        return NotDelivered(cause, retry=False)
    causes = (cause for sign, cause in _CONNECTION_FAULTS.items() if re.search(sign, text))
    return NotDelivered(next(causes, "The service refused the message, or could not be reached."))
