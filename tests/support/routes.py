import re
from typing import NamedTuple

from django.urls import URLResolver

from runs import urls


class Route(NamedTuple):
    name: str
    pattern: str


def routes(patterns=urls.urlpatterns, prefix=""):
    for pattern in patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield Route(pattern.name, prefix + str(pattern.pattern))


def some_path(route):
    return "/" + re.sub("<[^>]+>", "1", route.pattern)
