from django.db import models
from django.db.models.functions import Lower
from django.urls import reverse

from runs.models.team import limit_field
from runs.models.user import User


class Project(models.Model):
    """A named group of runs, tables, saved questions and schedules, such as one client's."""

    name = models.CharField(max_length=120)
    is_private = models.BooleanField(
        "private", default=False, help_text="Only its members and admins see it and its work."
    )
    owner = models.ForeignKey(User, models.PROTECT, related_name="+")
    members = models.ManyToManyField(User, blank=True, related_name="projects")
    budget = limit_field("In dollars, for all its time. Leave it empty for none.")
    is_archived = models.BooleanField("archived", default=False)

    class Meta:
        ordering = [Lower("name")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("project", args=[self.pk])


class Work(models.Model):
    """What may belong to a project."""

    project = models.ForeignKey(
        Project, models.PROTECT, null=True, blank=True, db_index=False, related_name="+"
    )
    is_archived = models.BooleanField("archived", default=False, help_text="Left out of lists.")

    class Meta:
        abstract = True

    def current_project(self) -> Project | None:
        """Inside `write_lock`, for work that inherits it: this may have moved since it was read."""
        if self.pk:
            self.refresh_from_db(fields=["project"])
        return self.project

    def may_refer_to(self, other: "Work") -> bool:
        """Whether everyone who sees this also sees the other."""
        is_beside = other.project_id == self.project_id
        return is_beside or not (other.project and other.project.is_private)
