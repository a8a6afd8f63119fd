"""Who is asking and from where, and what happens when nobody is signed in."""

import contextlib
import ipaddress
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django_htmx.http import HttpResponseClientRedirect
from django_htmx.middleware import HtmxDetails

from runs.models import User


class Request(HttpRequest):
    user: User
    htmx: HtmxDetails


def page_of(request: HttpRequest) -> str:
    """The page of ours from which a form or a script sent this request, if it says."""
    source = urlsplit(request.headers.get("hx-current-url") or request.headers.get("referer", ""))
    path = source._replace(scheme="", netloc="").geturl()
    is_ours = source.netloc == request.get_host() and url_has_allowed_host_and_scheme(path, None)
    return path if is_ours else ""


def to_sign_in(request: HttpRequest) -> HttpResponse:
    """And afterwards back to the page, not to the address that its form or script used."""
    query = {"next": page_of(request) or request.get_full_path()}
    address = reverse(settings.LOGIN_URL, query=query)
    # A script would follow a plain redirect unseen, and take the sign-in form for its answer.
    is_script = "HX-Request" in request.headers
    if request.method == "POST" and not is_script:
        messages.error(request, "You were signed out, so that was not done. Please do it again.")
    return HttpResponseClientRedirect(address) if is_script else HttpResponseRedirect(address)


def site_url(request: HttpRequest) -> str:
    """How a link that is passed on must start, even if this person came by another address."""
    return settings.PUBLIC_URL or request.build_absolute_uri("/")[:-1]


def client_address(request: HttpRequest) -> str | None:
    """Count from the right of X-Forwarded-For: the client can write whatever is further left."""
    forwarded = request.headers.get("x-forwarded-for", "").split(",")
    if 0 < settings.PROXY_COUNT <= len(forwarded):
        with contextlib.suppress(ValueError):
            return str(ipaddress.ip_address(forwarded[-settings.PROXY_COUNT].strip()))
    return request.META.get("REMOTE_ADDR")
