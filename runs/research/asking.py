"""Asking one question, and giving its run a title."""

from dataclasses import replace

from runs.core import cancel, lifecycle, permissions, project_choice, submit
from runs.core.lock import write_lock
from runs.models import Run, User
from runs.research import threads
from runs.search import documents


def ask(user: User, asked: submit.RunRequest) -> Run:
    """An edited copy replaces a run that still waits. Otherwise both would be paid for."""
    with write_lock():
        link = None
        if asked.previous:
            with lifecycle.locked_run(asked.previous.id) as earlier:
                if permissions.can_replace(user, earlier):
                    cancel.cancel(earlier.id, user)
                if earlier.body.query == asked.query:
                    # The form does not show the title, so it must not leave a private project.
                    if Run(project=asked.project).may_refer_to(earlier):
                        asked = replace(asked, title=earlier.own_title)
                    link = getattr(earlier, "follow_up", None)
        run = submit.submit(user, asked)[0]
        project_choice.remember(user, asked.project)
        if link and link.parent.project == run.project:
            threads.join(run, link)
    return run


def set_title(user: User, run_id: int, title: str) -> Run:
    """With none, it goes by its question again."""
    with lifecycle.locked_run(run_id) as run:
        permissions.require_manager(user, run, "rename")
        title = title and Run.title_for(title)
        documents.outdate_run(run)
        run.title, run.has_own_title = title or Run.title_for(run.body.query), bool(title)
        lifecycle.save(run)
    return run
