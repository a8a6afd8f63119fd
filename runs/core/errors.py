"""Error pages. They are drawn without the database, which may be what is wrong."""

from django.core.exceptions import DisallowedHost, RequestDataTooBig
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.loader import render_to_string

from runs.core.http import page_of, to_sign_in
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
    """Signing in or out, in any tab, outdates the forms that are open."""
    if request.resolver_match and request.resolver_match.url_name == "login":
        if request.user.is_authenticated:
            return redirect(request.get_full_path())  # Which goes on to the page that it was for.
    elif not request.user.is_authenticated and page_of(request):
        return to_sign_in(request)
    return error_page(
        403,
        "That form has expired",
        "Nothing was done or spent. Go back, reload the page, and send it again.",
    )
