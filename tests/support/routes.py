import re

from django.urls import URLResolver

from runs import urls


def routes(patterns=urls.urlpatterns):
    for pattern in patterns:
        yield from routes(pattern.url_patterns) if isinstance(pattern, URLResolver) else [pattern]


def some_path(route):
    return "/" + re.sub("<[^>]+>", "1", str(route.pattern))
