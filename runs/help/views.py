from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import cache_control

from runs.help import manual


def page(request: HttpRequest, name: str = manual.FIRST_PAGE) -> HttpResponse:
    if not (found := manual.pages().get(name)):
        raise Http404
    return render(request, "help/page.html", {"page": found, "chapters": manual.CHAPTERS})


@cache_control(private=True, max_age=3600)
def image(request: HttpRequest, name: str) -> FileResponse:
    if not (path := manual.images().get(name)):
        raise Http404
    return FileResponse(path.open("rb"))
