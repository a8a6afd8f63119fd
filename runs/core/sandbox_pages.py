from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse


@login_not_required
def page(request: HttpRequest, slug: str) -> HttpResponse:
    """Relay a fictional page, so that its link works from wherever the dashboard does."""
    if not settings.SANDBOX:
        raise Http404
    import httpx  # Here, because with a real key the web server never needs it.

    reply = httpx.get(f"{settings.SELTZ_BASE_URL}/pages/{slug}", trust_env=False)
    if not reply.is_success:
        raise Http404
    return HttpResponse(reply.content)
