"""Changing the team's saved questions."""

from runs.core import permissions
from runs.core.submit import RunRequest
from runs.models import SavedQuestion, User


def save(user: User, saved: SavedQuestion, name: str, asked: RunRequest) -> None:
    permissions.require_manager(user, saved, "change")
    saved.name, saved.query = name, asked.query
    saved.output_schema, saved.effort = asked.output_schema, asked.effort
    saved.save()


def delete(user: User, saved: SavedQuestion) -> None:
    permissions.require_manager(user, saved, "delete")
    saved.delete()
