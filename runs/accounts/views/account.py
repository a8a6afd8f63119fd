from django.conf import settings
from django.contrib import messages
from django.contrib.auth.views import PasswordChangeView
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from runs.accounts import preferences, tokens
from runs.accounts.forms import PreferencesForm, TokenForm
from runs.core import guard
from runs.core.http import Request


class PasswordChange(SuccessMessageMixin, PasswordChangeView):  # type: ignore[type-arg]
    template_name = "accounts/password.html"
    success_url = reverse_lazy("run_list")
    success_message = "Your password is changed, and your other devices are signed out."


@never_cache
def account(request: Request) -> HttpResponse:
    form = PreferencesForm(request.POST or None, request.user)
    if form.is_valid():
        preferences.save(request.user, **form.cleaned_data)
        messages.success(request, "Saved.")
        return redirect("account")
    return _account_page(request, form=form)


@never_cache
def create_token(request: Request) -> HttpResponse:
    if request.method != "POST":
        return redirect("account")
    form = TokenForm(request.POST)
    # A double click shows only its second answer, so that must hold the same secret as the first.
    secret = tokens.new_secret(request.user, request.POST.get("token"), request.POST.get("name"))

    def create() -> str:
        tokens.create(request.user, form.cleaned_data["name"], secret)
        return "account"

    if guard.submit(request, form, create):
        return _account_page(request, secret=secret if tokens.exists(secret) else "")
    return _account_page(request, token_form=form)


@require_POST
def revoke_token(request: Request, token_id: int) -> HttpResponse:
    tokens.revoke(request.user, token_id)
    messages.success(request, "The token is revoked.")
    return redirect("account")


def _account_page(request: Request, **shown: object) -> HttpResponse:
    context = {
        "form": PreferencesForm(None, request.user),
        "token_form": TokenForm(),
        "tokens": list(request.user.tokens.order_by("-id")),
        "is_connected": request.user.identities.filter(issuer=settings.OIDC_ISSUER).exists(),
    }
    return render(request, "accounts/account.html", context | shown)
