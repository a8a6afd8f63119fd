"""Error pages. They read nothing from the database, which may be what is wrong."""

from django.core.exceptions import DisallowedHost, RequestDataTooBig
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from runs.models import SeltzHealth


def error_page(status: int, title: str, text: str, is_outsider: bool = False) -> HttpResponse:
    context = {"title": title, "text": text, "is_outsider": is_outsider, "seltz": SeltzHealth()}
    return HttpResponse(render_to_string("core/error.html", context), status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, DisallowedHost):
        text = "To use seltzdash under this name, an admin sets SELTZDASH_PUBLIC_URL to it."
        return error_page(400, "This address is not set up", text)
    if isinstance(exception, RequestDataTooBig):
        return error_page(
            413, "That is too much text", "Nothing was spent. Go back and shorten it."
        )
    return error_page(
        400, "That request could not be read", "Nothing was spent. Go back and retry."
    )


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_page(403, "You cannot do that", str(exception) or "Ask an admin for access.")


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_page(404, "There is no such page", "Check that the link was copied whole.")


def server_error(request: HttpRequest) -> HttpResponse:
    return error_page(
        500,
        "Something broke on our side",
        "It is in the log for your admin. Sending the same form again never starts a second run.",
    )


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    return error_page(
        403,
        "That form has expired",
        "Nothing was done or spent. Go back, copy what you typed, and reload the page.",
    )


def locked_out(request: HttpRequest, *_: object) -> HttpResponse:
    return error_page(429, "Too many wrong passwords", "Try again in 15 minutes.")
