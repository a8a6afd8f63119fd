from runs.models import Project


def save(project: Project) -> None:
    project.save()
