import logging
from typing import Any

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView, redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from runs.accounts import first_admin, identities, resets
from runs.accounts.forms import ForgotPasswordForm
from runs.core.http import client_address
from runs.core.refusal import Refused
from runs.models import User

log = logging.getLogger(__name__)


def sign_in(request: HttpRequest, user: User) -> None:
    login(request, user, backend=settings.AUTHENTICATION_BACKENDS[-1])


class Login(LoginView):
    template_name = "accounts/login.html"
    redirect_authenticated_user = True

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(needs_first_admin=first_admin.is_needed(), **context)


@login_not_required
def admin_login(request: HttpRequest) -> HttpResponse:
    """In place of Django admin's own form, which offers no single sign-on and no reset."""
    if request.user.is_authenticated and not request.user.is_staff:
        raise PermissionDenied("Only an admin can open the admin pages.")
    return redirect_to_login(request.GET.get("next") or reverse("admin:index"))


def locked_out(request: HttpRequest, *_: object) -> HttpResponse:
    way = "use “Forgot your password?”" if settings.EMAIL_HOST else "ask an admin for a new link"
    text = f"Try again in 15 minutes, or {way}."
    return not_signed_in(request, 429, "Too many wrong passwords", text)


@login_not_required
@never_cache
def forgot_password(request: HttpRequest) -> HttpResponse:
    form, status = ForgotPasswordForm(request.POST or None), 200
    if settings.EMAIL_HOST and form.is_valid():
        if resets.record(form.cleaned_data["email"], client_address(request)):
            return redirect(reverse("forgot_password", query={"sent": 1}))
        form.add_error(None, "Too many requests from your network. Try again in 15 minutes.")
        status = 429
    context = {"form": form, "is_sent": "sent" in request.GET and not form.is_bound}
    return render(request, "accounts/forgot_password.html", context, status=status)


@login_not_required
@never_cache
def sso(request: HttpRequest, is_callback: bool = False) -> HttpResponse:
    """Reached by a link: `form-action` would stop a form that leads on to the provider."""
    if not settings.OIDC_ISSUER:
        raise Http404
    from runs.accounts import oidc

    signed_in = request.user if isinstance(request.user, User) else None
    try:
        if not is_callback:
            return oidc.start(request)
        claims, next_page = oidc.finish(request)
        user = identities.admit(claims, signed_in)
    except Refused as refusal:
        return not_signed_in(request, 403, "Single sign-on was refused", str(refusal))
    except oidc.ProviderError as error:
        log.warning("Single sign-on failed: %r", str(error)[:500])
        text = (
            "Your provider is not answering, or did not accept seltzdash’s request. The reason is "
            "in the log for your admin. Try again later, or sign in with a password."
        )
        return not_signed_in(request, 502, "Single sign-on is not working", text)
    if not signed_in:
        sign_in(request, user)
    return redirect(next_page)


def not_signed_in(request: HttpRequest, status: int, title: str, text: str) -> HttpResponse:
    context = {"title": title, "text": text}
    return render(request, "accounts/not_signed_in.html", context, status=status)
