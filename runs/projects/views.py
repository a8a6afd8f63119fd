from django.http import HttpResponse

from runs.core import permissions
from runs.core.http import Request


def show(request: Request, project_id: int) -> HttpResponse:
    project = permissions.find(permissions.projects(request.user), project_id)
    return HttpResponse(project.name, "text/plain")
