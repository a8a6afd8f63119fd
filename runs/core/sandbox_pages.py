from urllib.parse import quote

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse

RELAYED = ("content-type", "location")


@login_not_required
def page(request: HttpRequest, slug: str) -> HttpResponse:
    """Relay a fictional page, so that its link works from wherever the dashboard does."""
    if not settings.SANDBOX:
        raise Http404
    import httpx  # Here, because with a real key the web server never needs it.

    reply = httpx.get(f"{settings.SELTZ_BASE_URL}/pages/{quote(slug)}", trust_env=False)
    if reply.status_code not in (200, 301, 403, 503):
        raise Http404
    headers = {name: reply.headers[name] for name in RELAYED if name in reply.headers}
    if slug.endswith(".pdf"):  # Some browsers show no PDF under our content security policy.
        headers["content-disposition"] = "attachment"
    return HttpResponse(reply.content, status=reply.status_code, headers=headers)
