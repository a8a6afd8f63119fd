from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render

from runs.core import permissions
from runs.core.http import Request
from runs.core.live import live_page
from runs.notifications import inbox


def index(request: Request) -> HttpResponse:
    newest = permissions.notifications(request.user).order_by("-id")
    page = Paginator(newest, 50).get_page(request.GET.get("page"))
    shown = list(page)  # Before they are marked, so that the new ones stand out this once.
    inbox.mark_read(request.user)
    return render(request, "notifications/list.html", {"page": page, "notifications": shown})


def header(request: Request) -> HttpResponse:
    """The bell and the trouble banner, which every page keeps fresh."""
    return live_page(request, "notifications/header.html", inbox.unread(request.user), dict)
