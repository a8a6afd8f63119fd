"""What can go wrong in a call to Seltz, sorted by whether the call may have taken effect."""


class SeltzError(Exception):
    def __init__(
        self, message: str, *, code: str = "", request_id: str = "", retry_after: float = 0
    ) -> None:
        super().__init__(message)
        self.message = message
        self.code = code
        self.request_id = request_id
        self.retry_after = retry_after


class Uncertain(SeltzError):
    """A timeout, a cut connection, a 5xx or an unreadable reply: it may have taken effect."""


class Unreachable(SeltzError):
    """No connection was made, so nothing happened."""


class Rejected(SeltzError):
    """Seltz answered with a 4xx, so nothing happened."""

    status = 400
    default_code = "REJECTED"


class InvalidRequest(Rejected):
    default_code = "INVALID_REQUEST"


class Unauthenticated(Rejected):
    status, default_code = 401, "UNAUTHENTICATED"


class InsufficientCredits(Rejected):
    status, default_code = 402, "INSUFFICIENT_CREDITS"


class NotFound(Rejected):
    status, default_code = 404, "NOT_FOUND"


class RateLimited(Rejected):
    status, default_code = 429, "RATE_LIMITED"


# Nothing happened, and the same call may well work later.
RETRYABLE = (Unreachable, RateLimited, Unauthenticated)

BY_STATUS: dict[int, type[Rejected]] = {
    kind.status: kind
    for kind in (InvalidRequest, Unauthenticated, InsufficientCredits, NotFound, RateLimited)
}
