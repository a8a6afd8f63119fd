from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import PasswordChangeView
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from runs.forms.accounts import FirstAdminForm, PreferencesForm, TokenForm
from runs.models import User
from runs.services import accounts, lifecycle, schedules, tokens
from runs.views.access import Request
from runs.views.errors import explain


@login_not_required
def setup(request: HttpRequest, token: str) -> HttpResponse:
    with lifecycle.exclusive():
        if not accounts.is_setup_open(token):
            return explain(404, "This link is used up", "It makes only the first admin. Sign in.")
        form = FirstAdminForm(request.POST or None)
        if form.is_valid():
            login(request, form.save(), backend=settings.AUTHENTICATION_BACKENDS[-1])
            return redirect("/runs/")
    return render(request, "accounts/setup.html", {"form": form})


class PasswordChange(SuccessMessageMixin, PasswordChangeView):  # type: ignore[type-arg]
    template_name = "accounts/password.html"
    success_url = "/runs/"
    success_message = "Your password is changed, and your other devices are signed out."


@never_cache
def account(request: Request) -> HttpResponse:
    user, doing = User.objects.get(pk=request.user.pk), request.POST.get("do", "")
    preferences = PreferencesForm(
        request.POST if doing == "save" else None,
        instance=user,
        initial={"time_zone": user.zone.key},
    )
    token_form, secret = TokenForm(request.POST if doing == "token" else None), ""
    if preferences.is_valid():
        user.save(update_fields=list(preferences.fields))
        if "time_zone" in preferences.changed_data:
            schedules.replan(user)
        messages.success(request, "Saved.")
        return redirect(request.path)
    if token_form.is_valid():
        secret, token_form = tokens.create(user, token_form.cleaned_data["name"]), TokenForm()
    if (token_id := request.POST.get("revoke", "")).isdecimal():
        user.tokens.filter(pk=token_id[:18]).delete()
        return redirect(request.path)
    context = {
        "form": preferences,
        "token_form": token_form,
        "secret": secret,
        "can_email": bool(settings.EMAIL_HOST),
    }
    return render(request, "accounts/account.html", context)
