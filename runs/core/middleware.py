"""What holds for every page and form."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.contrib.auth.middleware import LoginRequiredMiddleware, get_user
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.deprecation import MiddlewareMixin

from runs.core.errors import error_page
from runs.core.http import page_of, to_sign_in
from runs.core.refusal import Refused


class SignInRequired(LoginRequiredMiddleware):
    def process_view(self, request: Any, view_func: Callable[..., Any], *args: Any) -> Any:
        """Django would first look the caller up, which `/healthz` must be able to do without."""
        if getattr(view_func, "login_required", True):
            request.user = get_user(request)  # In place of a lazy proxy, which slows each use.
            return super().process_view(request, view_func, *args)
        return None

    def handle_no_permission(self, request: Any, view_func: Callable[..., Any]) -> Any:
        if request.method == "GET" and not request.htmx:
            return super().handle_no_permission(request, view_func)
        return to_sign_in(request)


class Forms(MiddlewareMixin):
    def process_view(self, request: HttpRequest, view: Callable[..., Any], *_: Any) -> None:
        """Browsers send each line break as two characters, which would count towards limits."""
        if request.method == "POST" and not getattr(view, "csrf_exempt", False):
            posted = request.POST.copy()
            for name, values in request.POST.lists():
                posted.setlist(name, [value.replace("\r\n", "\n") for value in values])
            request.POST = posted  # type: ignore[assignment]

    def process_exception(self, request: Any, error: Exception) -> HttpResponse | None:
        """A refused button says so on the page where it was pressed."""
        if not isinstance(error, Refused):
            return None
        if request.htmx or not (page := page_of(request)):
            return error_page(409, "That was not done", str(error))
        messages.error(request, str(error))
        return redirect(page)
