from django.conf import settings
from django.http import HttpRequest


def site(request: HttpRequest) -> str:
    """How a link that is handed on must start, even if this person came by another address."""
    return settings.PUBLIC_URL or request.build_absolute_uri("/")[:-1]
