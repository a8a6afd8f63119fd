"""The pages behind one-time links: the first admin's, and those that set a password."""

from collections.abc import Callable
from functools import wraps

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import SetPasswordForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from runs.accounts import first_admin, invitations
from runs.accounts.forms import FirstAdminForm
from runs.accounts.views.sign_in import not_signed_in, sign_in

View = Callable[[HttpRequest, str], HttpResponse]


def _at_secret_address(view: View) -> View:
    @login_not_required
    @never_cache
    @wraps(view)
    def guarded(request: HttpRequest, secret: str) -> HttpResponse:
        response = view(request, secret)
        response["X-Robots-Tag"] = "noindex, nofollow, noarchive"
        # Under `no-referrer` a browser posts with `Origin: null`, which fails the CSRF check.
        response["Referrer-Policy"] = "strict-origin"
        return response

    return guarded


@_at_secret_address
def setup(request: HttpRequest, secret: str) -> HttpResponse:
    if first_admin.is_setup_open(secret):
        form = FirstAdminForm(request.POST or None)
        if not form.is_valid():
            return render(request, "accounts/setup.html", {"form": form})
        if admin := first_admin.create(form.save(commit=False)):
            sign_in(request, admin)
            return redirect(settings.LOGIN_REDIRECT_URL)
    text = (
        "Check that it was copied whole. seltzdash prints it each time it starts."
        if first_admin.is_needed()
        else "The first admin has been created. Sign in, or ask them to invite you."
    )
    return not_signed_in(request, 404, "This link does not work", text)


@_at_secret_address
def invitation(request: HttpRequest, secret: str) -> HttpResponse:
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
    return not_signed_in(request, 404, "This link no longer works", text)
