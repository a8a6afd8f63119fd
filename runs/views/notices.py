from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render

from runs.services import notices
from runs.views.access import Request


def index(request: Request) -> HttpResponse:
    page = Paginator(request.user.notices.order_by("-id"), 50).get_page(request.GET.get("page"))
    shown = list(page)  # Before they are marked, so that the new ones stand out this once.
    notices.mark_read(request.user)
    return render(request, "notices.html", {"page": page, "notices": shown})
