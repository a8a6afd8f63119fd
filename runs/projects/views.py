from django.contrib import messages
from django.db.models.functions import Lower
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from runs.core import guard, permissions, spending
from runs.core.http import Request, page_of
from runs.core.project_choice import ProjectChoice
from runs.models import Project
from runs.projects import changes, organising
from runs.projects.forms import ProjectForm
from runs.schedules import views as schedules
from runs.tables.views import pages as tables

RECENT = 20


def index(request: Request) -> HttpResponse:
    visible = list(permissions.projects(request.user).prefetch_related("members"))
    spent = spending.spent_on_each(visible)
    listed = [(project, spent[project.pk]) for project in visible]
    return render(request, "projects/list.html", {"projects": listed})


def show(request: Request, project_id: int) -> HttpResponse:
    user, project = request.user, _find(request, project_id)
    own = {"project": project, "is_archived": False}
    runs = permissions.runs(user).filter(project=project).order_by("id")
    single = runs.filter(batch=None, is_archived=False)
    context = {
        "project": project,
        "members": list(project.members.filter(is_active=True).order_by("username")),
        "spent": spending.spent_on(project),
        "first_run": runs.first(),
        "run_count": single.count(),
        "runs": list(single.select_related("owner").reverse()[:RECENT]),
        "tables": tables.summaries(permissions.tables(user).filter(**own).order_by("-id")),
        "schedules": schedules.summaries(permissions.schedules(user).filter(**own)),
        "questions": list(permissions.saved_questions(user).filter(**own).order_by(Lower("name"))),
    }
    return render(request, "projects/project.html", context)


def new(request: Request) -> HttpResponse:
    permissions.require_submitter(request.user)
    return _edit(request, Project(owner=request.user))


def edit(request: Request, project_id: int) -> HttpResponse:
    permissions.require_manager(request.user, project := _find(request, project_id), "change")
    return _edit(request, project)


def _edit(request: Request, project: Project) -> HttpResponse:
    form, project_id = ProjectForm(request.POST or None, request.user, project), project.pk

    def shown() -> guard.Shown:
        return changes.shown(_find(request, project_id)) if project_id else {}

    def save() -> Project:
        form.require_free_name()
        saved, typed = _find(request, project_id) if project_id else project, form.cleaned_data
        saved.name, saved.is_private, saved.budget = (
            typed["name"],
            typed["private"],
            typed["budget"],
        )
        _tell_of_links(request, changes.save(saved, request.user, typed["members"]))
        return saved

    done = guard.submit(request, form, save, shown)
    context = {"project": project, "form": form, "shown": {} if done else shown()}
    return done or render(request, "projects/edit.html", context)


@require_POST
def archive(request: Request, project_id: int, is_archived: bool) -> HttpResponse:
    changes.archive(request.user, project := _find(request, project_id), is_archived)
    return redirect(project)


def move(request: Request) -> HttpResponse:
    """First shows what would move, and moves it once a project has been chosen."""
    permissions.require_submitter(request.user)
    user, given = request.user, request.POST or request.GET
    items = organising.chosen(user, given)
    form = ProjectChoice(request.POST if "project" in request.POST else None)
    form.initial["project"] = items[0].project_id or user.last_project_id
    form.offering_projects(user)
    back = given.get("back") or page_of(request)
    back = back if url_has_allowed_host_and_scheme(back, None) and back[:1] == "/" else ""

    def shown() -> guard.Shown:
        group = organising.Group.around(organising.chosen(user, given))
        return {"work": guard.version([(str(i._meta), i.pk, i.project_id) for i in group.items])}

    def act() -> str:
        project = form.cleaned_data["project"]
        count, revoked = organising.move(user, organising.chosen(user, given), project)
        where = f"to “{project}”" if project else "out of any project"
        messages.success(request, f"Moved {count:,} item{pluralize(count)} {where}.")
        _tell_of_links(request, revoked)
        return back or (project or items[0]).get_absolute_url()

    if done := guard.submit(request, form, act, shown):
        return done
    group = organising.Group.around(items)
    context = {
        "form": form,
        "shown": shown(),
        "back": back,
        "ticked": [(name, pk) for name in organising.VISIBLE for pk in given.getlist(name)],
        "items": group.items,
        "brought": [item for item in group.items if item not in items],
        "links": group.open_links().count(),
    }
    return render(request, "projects/move.html", context)


@require_POST
def archive_work(request: Request, is_archived: bool) -> HttpResponse:
    items = organising.chosen(request.user, request.POST)
    organising.archive(request.user, items, is_archived)
    counted = f"{len(items):,} item{pluralize(len(items))}"
    said = f"Archived {counted}. Nothing is deleted." if is_archived else f"Restored {counted}."
    messages.success(request, said)
    return redirect(page_of(request) or items[0])


def _tell_of_links(request: Request, revoked: int) -> None:
    if revoked:
        messages.info(request, f"That revoked {revoked:,} public link{pluralize(revoked)}.")


def _find(request: Request, project_id: int) -> Project:
    return permissions.find(permissions.projects(request.user).select_related("owner"), project_id)
