from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import PasswordChangeView
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from runs.forms.accounts import FirstAdminForm
from runs.services import accounts, lifecycle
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
