"""What projects, people and efforts are called in Usage."""

from runs.core import permissions
from runs.models import User
from runs.research import efforts

PRIVATE = "Private projects"
PARTS = {"research": "Research", "checks": "Source checks", "reserved": "Reserved"}


class Names:
    def __init__(self, user: User) -> None:
        self.projects = {project.pk: project for project in permissions.projects(user)}
        self.people = {person.pk: person for person in User.objects.order_by("username")}

    def project(self, project_id: int | None) -> str:
        return str(self.projects.get(project_id, "")) if project_id else "No project"

    def person(self, person_id: int | None) -> str:
        return str(self.people.get(person_id, "")) if person_id else "Started elsewhere"

    @staticmethod
    def effort(effort: str) -> str:
        return efforts.name("" if effort == efforts.DEFAULT else effort)
