from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.cache import never_cache

from runs.models import Connection
from runs.services import health, notices
from runs.views.access import Request
from runs.views.live import live_page


def pulse(request: Request) -> HttpResponse:
    """The parts that every page keeps fresh, however still the rest of it is."""
    return live_page(request, "pulse.html", notices.unread(request.user), dict)


@login_not_required
@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    """Seltz's own troubles are left out: restarting us would not mend them."""
    try:
        alive = health.poller_is_alive(Connection.load())
    except Error:
        return JsonResponse({"database": "down", "poller": "unknown"}, status=503)
    state = {"database": "ok", "poller": "ok" if alive else "stopped"}
    return JsonResponse(state, status=200 if alive else 503)
