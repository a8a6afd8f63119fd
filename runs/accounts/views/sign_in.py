import logging

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import SetPasswordForm
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from runs.accounts import identities, invitations, resets
from runs.accounts.forms import ForgotPasswordForm
from runs.core.http import client_address
from runs.core.refusal import Refused
from runs.models import User

log = logging.getLogger(__name__)


def sign_in(request: HttpRequest, user: User) -> None:
    login(request, user, backend=settings.AUTHENTICATION_BACKENDS[-1])


@login_not_required
@never_cache
def invitation(request: HttpRequest, secret: str) -> HttpResponse:
    response = _choose_password(request, secret)
    response["X-Robots-Tag"] = "noindex, nofollow, noarchive"
    # Under `no-referrer` a browser posts with `Origin: null`, which fails the CSRF check.
    response["Referrer-Policy"] = "strict-origin"
    return response


def _choose_password(request: HttpRequest, secret: str) -> HttpResponse:
    if found := invitations.find(secret):
        form = SetPasswordForm(found.user, request.POST or None)
        if not form.is_valid():
            context = {
                "form": form,
                "person": found.user,
                "is_newcomer": invitations.is_newcomer(found.user),
            }
            return render(request, "accounts/invitation.html", context)
        if user := invitations.accept(secret, form.save(commit=False).password):
            sign_in(request, user)
            messages.success(request, f"Your password is set. Your username is {user.username}.")
            return redirect(settings.LOGIN_REDIRECT_URL)
    text = (
        "It has been used, has expired, or was replaced by a newer one. If you chose a password "
        "with it, sign in with that. Otherwise ask an admin for a new link."
    )
    return _not_signed_in(request, 404, "This link no longer works", text)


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
        return _not_signed_in(request, 403, "Single sign-on was refused", str(refusal))
    except oidc.ProviderError as error:
        log.warning("Single sign-on failed: %r", str(error)[:500])
        text = (
            "Your provider is not answering, or did not accept seltzdash’s request. The reason is "
            "in the log for your admin. Try again later, or sign in with a password."
        )
        return _not_signed_in(request, 502, "Single sign-on is not working", text)
    if not signed_in:
        sign_in(request, user)
    return redirect(next_page)


def _not_signed_in(request: HttpRequest, status: int, title: str, text: str) -> HttpResponse:
    context = {"title": title, "text": text}
    return render(request, "accounts/not_signed_in.html", context, status=status)
