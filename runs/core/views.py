from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.cache import never_cache

from runs.core import health
from runs.models import SeltzHealth


@login_not_required
@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    """Seltz's own troubles are left out: restarting us would not fix them."""
    try:
        alive = health.poller_is_alive(SeltzHealth.load())
    except Error:
        return JsonResponse({"database": "down", "poller": "unknown"}, status=503)
    state = {"database": "ok", "poller": "ok" if alive else "stopped"}
    return JsonResponse(state, status=200 if alive else 503)
