"""Who is asking and from where, and what happens when nobody is signed in."""

import contextlib
import ipaddress
from collections.abc import Callable
from typing import Any
from urllib.parse import urlencode, urlsplit

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest
from django.urls import reverse
from django_htmx.http import HttpResponseClientRedirect
from django_htmx.middleware import HtmxDetails

from runs.models import User


class Request(HttpRequest):
    user: User
    htmx: HtmxDetails


class SignInRequired(LoginRequiredMiddleware):
    def handle_no_permission(self, request: Any, view_func: Callable[..., Any]) -> Any:
        if not request.htmx:
            return super().handle_no_permission(request, view_func)
        # A plain redirect would be followed unseen, and the sign-in form put into the page.
        page = urlsplit(request.htmx.current_url or "")._replace(scheme="", netloc="").geturl()
        query = urlencode({"next": page or request.get_full_path()})
        return HttpResponseClientRedirect(f"{reverse(settings.LOGIN_URL)}?{query}")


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
