"""Changing the team's saved questions."""

from runs.core import guard, permissions
from runs.core.submit import RunRequest
from runs.models import SavedQuestion, User


def run_request(saved: SavedQuestion) -> RunRequest:
    return RunRequest(
        saved.query, saved.output_schema, saved.effort, check_budget=saved.check_budget
    )


def shown(saved: SavedQuestion) -> guard.Shown:
    return guard.price(run_request(saved).price) | {
        "question": guard.version(saved.name, saved.query),
        "project": guard.version(saved.project_id),
        "list of fields": guard.version(saved.output_schema),
    }


def save(user: User, saved: SavedQuestion, name: str, asked: RunRequest) -> SavedQuestion:
    permissions.require_manager(user, saved, "change")
    saved.name, saved.query, saved.check_budget = name, asked.query, asked.check_budget
    saved.output_schema, saved.effort = asked.output_schema, asked.effort
    saved.project = asked.project
    saved.save()
    return saved


def delete(user: User, saved: SavedQuestion) -> None:
    permissions.require_manager(user, saved, "delete")
    saved.delete()
